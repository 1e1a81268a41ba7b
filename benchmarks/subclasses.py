"""Subclass guessing under the protocol of the conceptual spaces paper's Table 3, and on a large made-up hierarchy.

python benchmarks/subclasses.py protocol DATA/sumo
python benchmarks/subclasses.py scale 50000

The folder holds a graph.nt.gz.
"""

import resource
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack
from spaces import BANDS, folds, snapshot

from kgcomplete.learning.learn import learn
from kgcomplete.methods.spaces.induction import Induction
from kgcomplete.methods.subclasses.spaces import ClassSpaces, inclusion, instance_sample
from kgcomplete.model.matrices import indicator, row_of
from kgcomplete.model.settings import Options
from kgcomplete.model.terms import Triple
from kgcomplete.model.triples import Mask
from kgcomplete.model.vocabulary import SUBCLASS, TYPE, term
from kgcomplete.reading import read

Folds = Iterator[tuple[int, Mask, dict[str, Mask]]]


def variant_1(triples: list[Triple]) -> Folds:
    """The protocol for instances, with a class's subclasses as its members."""
    untyped = [triple for triple in triples if triple[1] != TYPE]
    return folds(snapshot(untyped + [(s, TYPE, o) for s, p, o in triples if p == SUBCLASS], []))


def variant_2(triples: list[Triple]) -> Folds:
    """A third of B's direct subclasses move up to A with their instances, and compete with A's other children."""
    graph, random = snapshot(triples, []), np.random.default_rng(0)
    model = ClassSpaces.fit(graph, Options())
    whole, sample, children = model.clouds(graph), instance_sample(graph), graph.parents.T.tocsr()
    below = {c: [d for d in row_of(children, c) if whole.sizes[d] >= 3] for c in graph.classes}
    cases = []
    for a, b in [(upper, lower) for upper, lowers in below.items() for lower in lowers]:
        order = random.permutation(below[b]).astype(np.int32)
        for hidden in (order[fold::3] for fold in range(min(3, len(order)))):
            left = np.setdiff1d(whole.instances(b), np.concatenate([whole.instances(c) for c in hidden]))
            if len(left) >= 3:
                cases.append((a, b, hidden, left))
    # What is left of each B becomes a class of its own, after the graph's.
    columns = np.repeat(np.arange(len(cases)), [len(left) for *_, left in cases])
    rest = indicator(np.concatenate([left for *_, left in cases]), columns, (graph.size, len(cases)))
    members = hstack([graph.types, rest], "csr")
    induction = Induction(whole.spaces, whole.vectors, members, csr_array((members.shape[1],) * 2))
    for number, (a, b, hidden, _) in enumerate(cases):
        # The space of B itself was fitted to the hidden instances too.
        spaces = [space for space in induction.covering(a) if space.type != b]
        contrast = induction.contrast(a, np.array([graph.size + number]), spaces)
        asked = np.array([*hidden, *(c for c in below[a] if c != b)])
        conf = inclusion(contrast, whole.vectors, sample[asked], np.zeros_like(asked)).sum(axis=1)
        yield len(below[a]) + len(below[b]), np.isin(asked, hidden), {"conf > 0": conf > 0}


def protocol(folder: Path) -> None:
    [document] = read(folder / "graph.nt.gz")
    triples = [tuple(document.terms[id] for id in quad[:3]) for quad in document.quads.tolist()]
    for variant in (variant_1, variant_2):
        results = defaultdict(list)
        for size, truth, guesses in variant(triples):
            for name, guess in guesses.items():
                band = min(limit for limit in BANDS.values() if size < limit)
                results[band, name].append((guess[truth].mean(), truth[guess].mean() if guess.any() else np.nan))
        for (band, name), figures in sorted(results.items()):
            r, p = np.nanmean(figures, axis=0)
            measured = f"recall {r:.3f}  precision {p:.3f}  F1 {2 * r * p / (r + p):.3f}"
            print(f"{variant.__name__}  |X| < {band:<4} {len(figures):4} folds  {name:18} {measured}", flush=True)


def scale(count: int) -> None:
    """A few classes have thousands of children, half are named after their parent, and a tenth sit too high."""
    random, triples, parents, names = np.random.default_rng(0), [], [0], ["thing"]
    vocabulary = ["".join(letters) for letters in random.choice(list("abcdefghiklmnoprtu"), (20_000, 7))]
    for number in range(1, count):
        parents.append(parent := int(number * random.random() ** 4))
        own, *filler = (vocabulary[int(len(vocabulary) * share**3)] for share in random.random(16))
        names.append(f"{own} {names[parent].split()[-1] if random.random() < 0.5 else random.choice(vocabulary)}")
        genus, iri = names[parent] if random.random() < 0.5 else "thing", f"<urn:class:{number}>"
        triples += [
            (iri, SUBCLASS, f"<urn:class:{parents[parent] if random.random() < 0.1 else parent}>"),
            (iri, term("rdfs:label"), f'"{names[number]}"'),
            (iri, term("rdfs:comment"), f'"A {genus} that {" ".join(filler)}."'),
        ]
    graph, wall, cpu = snapshot(triples, []), time.perf_counter(), time.process_time()
    guesses = learn("subclasses", graph, Options()).guesses
    took = f"{time.perf_counter() - wall:.0f} s, {time.process_time() - cpu:.0f} s of CPU"
    print(f"{len(guesses):,} guesses in {took}, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    if sys.argv[1] == "scale":
        scale(int(sys.argv[2]))
    else:
        protocol(Path(sys.argv[2]))
