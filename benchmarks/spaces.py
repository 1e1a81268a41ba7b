"""Conceptual spaces under their paper's protocol, and what linking to a background gains.

python benchmarks/spaces.py protocol DATA/wikipedia DATA/sumo
python benchmarks/spaces.py linking DATA/wikipedia

Each folder holds a graph.nt.gz.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack

from kgcomplete.deduction import deduce
from kgcomplete.learning.learn import learn
from kgcomplete.methods.background import borrowed
from kgcomplete.methods.spaces.descent import tempered
from kgcomplete.methods.spaces.induction import Induction
from kgcomplete.methods.types.spaces import Spaces
from kgcomplete.methods.types.task import Types
from kgcomplete.model.matrices import indicator, row_of
from kgcomplete.model.settings import Options, Settings
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.model.triples import Floats, Ids, Mask, Terms, distinct
from kgcomplete.model.vocabulary import SAME_AS, TYPE, term
from kgcomplete.reading import read

BANDS = {"under 5": 5, "5 to 9": 10, "10 to 49": 50, "50 or more": np.inf}


def snapshot(triples: list[Triple], background: list[Triple]) -> Snapshot:
    terms = Terms.of(name for triple in triples + background for name in triple)
    return deduce(terms, distinct(terms.encode(triples)), Settings(), distinct(terms.encode(background)))


def nearest(points: Floats) -> Ids:
    """For each point the closest other."""
    found, half = [], (points**2).sum(axis=1) / 2
    for start in range(0, len(points), 1000):
        closeness = points[start : start + 1000] @ points.T - half
        np.fill_diagonal(closeness[:, start:], -np.inf)
        found.append(closeness.argmax(axis=1))
    return np.concatenate(found)


def folds(graph: Snapshot) -> Iterator[tuple[int, Mask, dict[str, Mask]]]:
    """For each class A, direct subclass B and third of B: |A|, which of A's others are that third, and the guesses."""
    model, random = Spaces.fit(graph, Options()), np.random.default_rng(0)
    whole, children = model.induction(graph), graph.parents.T.tocsr()
    pairs = {a: [b for b in row_of(children, a) if whole.sizes[b] >= 3] for a in graph.classes if whole.sizes[a] >= 4}
    cases = [(a, b) for a in pairs for b in pairs[a]]
    # The two thirds that are known of a class become a class of their own, after the graph's.
    orders = [random.permutation(whole.instances(b)) for _, b in cases]
    known = [np.delete(order, np.s_[fold::3]) for order in orders for fold in range(3)]
    columns = np.repeat(np.arange(len(known)), list(map(len, known)))
    members = hstack([graph.types, indicator(np.concatenate(known), columns, (graph.size, len(known)))], "csr")
    induction = Induction(model.spaces, whole.vectors, members, csr_array((members.shape[1],) * 2))
    for a in filter(pairs.get, pairs):
        own = np.array([3 * case + fold for case in range(len(cases)) if cases[case][0] == a for fold in range(3)])
        # The space of B itself was fitted to the hidden third too.
        spaces = [space for space in induction.covering(a) if space.type not in pairs[a]]
        contrast, instances = induction.contrast(a, graph.size + own, spaces), whole.instances(a)
        points = contrast.space.locate(whole.vectors[instances])
        neighbour = nearest(points)
        for place, fold in enumerate(own):
            given, conf = np.isin(instances, known[fold]), contrast.conf(points, place).sum(axis=1)
            odds = tempered(conf, points.shape[1], np.float32(given.sum() / (len(given) + 1)))
            guesses = {"nearest neighbour": given[neighbour], "conf > 0": conf > 0, "with the prior": odds > 0}
            truth = np.isin(instances, orders[fold // 3])
            yield len(instances), truth[~given], {name: guess[~given] for name, guess in guesses.items()}


def protocol(triples: list[Triple]) -> None:
    """Recall and precision are means over folds, precision over those with a guess. F1 is that of the means."""
    recall, precision = defaultdict(list), defaultdict(list)
    for size, truth, guesses in folds(snapshot(triples, [])):
        band = next(name for name, limit in BANDS.items() if size < limit)
        for name, guess in guesses.items():
            recall[band, name].append(guess[truth].mean())
            precision[band, name] += [truth[guess].mean()] if guess.any() else []
    for band, name in sorted(recall, key=lambda key: BANDS[key[0]]):
        r, p = np.mean(recall[band, name]), np.mean(precision[band, name] or [0])
        pairs = len(recall[band, name]) // 3
        print(
            f"{band:11} {pairs:4} pairs  {name:18} recall {r:.3f}  precision {p:.3f}  F1 {2 * r * p / (r + p or 1):.3f}"
        )


def linking(triples: list[Triple]) -> None:
    """Hides a fifth of the types, and moves all else that is said of things to a background, under other IRIs."""
    full, task, random = snapshot(triples, []), Types(), np.random.default_rng(0)
    facts = task.facts(full)
    given = full.terms.decode(task.without(full, facts[random.random(len(facts)) < 0.2], facts[:0], random))
    things = sorted({s for s, p, _ in triples if p == TYPE})
    ours = {
        thing: f"<urn:example:{number}>" for thing, number in zip(things, random.permutation(len(things)), strict=True)
    }

    def renamed(some: list[Triple]) -> list[Triple]:
        return [(ours.get(s, s), p, ours.get(o, o)) for s, p, o in some]

    background = [triple for triple in triples if triple[0] in ours and triple[1] != TYPE]
    bare = renamed([triple for triple in given if triple[0] not in ours or triple[1] == TYPE])
    named = bare + renamed([triple for triple in background if triple[1] == term("rdfs:label")])
    truth = set(renamed(full.terms.decode(full.type_facts)))
    for name, graph in {
        "types and labels": snapshot(named, []),
        "linked by label": snapshot(named, background),
        "linked by owl:sameAs": snapshot(named, background + [(ours[thing], SAME_AS, thing) for thing in things]),
        "never split": snapshot(renamed(given), []),
    }.items():
        hidden = truth - set(graph.terms.decode(graph.type_facts))
        confidence: dict[Triple, float] = {}
        for guess in sorted(learn("types", graph, Options(effort="quick")).guesses, key=lambda g: -g.confidence):
            stated = graph.terms.encode([guess.triple])
            closed = np.concatenate([stated, task.implied(graph, stated)])
            for triple in graph.terms.decode(closed[~task.holds(graph, closed)]):
                confidence.setdefault(triple, guess.confidence)
        cuts = np.flatnonzero(np.diff(list(confidence.values()), append=-1))
        right = np.cumsum([triple in hidden for triple in confidence])[cuts]
        f1 = (2 * right / (cuts + 1 + len(hidden))).max(initial=0)
        print(f"{name:21} best F1 {f1:.3f}, with {len(borrowed(graph)):,} triples borrowed", flush=True)


if __name__ == "__main__":
    for folder in map(Path, sys.argv[2:]):
        print(folder.name)
        [document] = read(folder / "graph.nt.gz")
        statements = [
            (document.terms[s], document.terms[p], document.terms[o]) for s, p, o, _ in document.quads.tolist()
        ]
        {"protocol": protocol, "linking": linking}[sys.argv[1]](statements)
