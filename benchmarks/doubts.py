"""Makes one fact in fifty wrong, and counts those among as many first doubts, beside a simple baseline.

python benchmarks/doubts.py types DATA/wikipedia/graph.nt.gz
python benchmarks/doubts.py subclasses DATA/sumo/graph.nt.gz --kinds sibling
python benchmarks/doubts.py links DATA/codex-s/train.nt.gz --false DATA/codex-s/valid_negatives.nt.gz

The mistakes are planted in the graph itself, and most kinds are ones that training does not plant.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from spaces import snapshot

from kgcomplete.learning.learn import learn
from kgcomplete.methods.tasks import task_named
from kgcomplete.methods.text import words
from kgcomplete.model.matrices import row_of
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.model.triples import IdTriple
from kgcomplete.reading import read
from kgcomplete.store.doubts import Examined

SHARE = 0.02
ADDED = ("extra", "false")  # The other kinds take the place of the right fact.
KINDS = {
    "types": ["sibling", "unrelated", "extra", "next-in-list", "wrong-subject"],
    "subclasses": ["sibling", "unrelated", "extra", "next-in-list", "reversed"],
    "links": ["unrelated", "extra", "wrong-subject", "wrong-relation", "reversed"],
}


def triples_in(path: Path) -> list[Triple]:
    [document] = read(path)
    terms = document.terms
    return sorted({(terms[s], terms[p], terms[o]) for s, p, o, _ in document.quads.tolist()})


def ways_to_err(graph: Snapshot, facts: list[IdTriple], chance: random.Random) -> dict[str, Callable[..., IdTriple]]:
    by_relation = defaultdict(list)
    for fact in facts:
        by_relation[fact[1]].append(fact)
    objects = sorted({o for _, _, o in facts}, key=graph.label)
    following = dict(zip(objects, objects[1:] + objects[:1], strict=True))
    children = graph.parents.T.tocsr()

    def sibling(s: int, p: int, o: int) -> IdTriple:
        siblings = [c for parent in row_of(graph.parents, o) for c in row_of(children, parent) if c in following]
        return s, p, int(chance.choice(siblings or [o]))

    def unrelated(s: int, p: int, o: int) -> IdTriple:
        return s, p, chance.choice(by_relation[p])[2]

    return {
        "sibling": sibling,
        "unrelated": unrelated,
        "extra": unrelated,
        "next-in-list": lambda s, p, o: (s, p, following[o]),  # A slip in a menu that is sorted by label.
        "wrong-subject": lambda s, p, o: (chance.choice(by_relation[p])[0], p, o),
        "wrong-relation": lambda s, p, o: (s, chance.choice(facts)[1], o),
        "reversed": lambda s, p, o: (o, p, s),
    }


def planted(
    graph: Snapshot, name: str, kinds: list[str], chance: random.Random
) -> tuple[set[Triple], dict[Triple, str]]:
    """The facts to remove, and the kind of each mistake to add."""
    task = task_named(name)
    facts = [(s, p, o) for s, p, o in task.facts(graph).tolist()]
    ways = ways_to_err(graph, facts, chance)
    removed, wrong = [], {}
    for fact in chance.sample(facts, len(facts)):
        kind = kinds[len(wrong) % len(kinds)]
        s, _, o = mistake = ways[kind](*fact)
        is_cycle = kind != "reversed" and s in row_of(graph.ancestors, o)
        if s != o and not is_cycle and not task.holds(graph, np.array([mistake], np.int32))[0]:
            wrong[graph.terms.decode([mistake])[0]] = kind
            removed += [] if kind in ADDED else [fact]
        if len(wrong) >= SHARE * len(facts):
            break
    return set(graph.terms.decode(removed)), wrong


def baseline(graph: Snapshot, name: str) -> list[Triple]:
    """By a rival's lead. An answer scores its best leave-one-out P(answer | one word or fact of the subject)."""
    features = defaultdict(set)
    for s, p, o in graph.asserted.tolist():
        features[s].update(words(graph.label(o)) if o >= graph.size else [(p, o)])
    facts = [(s, p, o) for s, p, o in task_named(name).facts(graph).tolist()]
    asked = {(s, p) for s, p, _ in facts}
    holders = Counter((feature, p) for s, p in asked for feature in features[s])
    hits = Counter((feature, p, o) for s, p, o in facts for feature in features[s])

    commonest = {(feature, p): o for (feature, p, o), _ in reversed(hits.most_common())}

    def lead(fact: IdTriple) -> float:
        s, p, o = fact
        own, rival = [0.0], [0.0]
        for feature in features[s] - {(p, o)}:
            own.append((hits[feature, p, o] - 1) / (holders[feature, p] + 1))
            if (other := commonest[feature, p]) != o and (p, other) not in features[s]:
                rival.append(hits[feature, p, other] / (holders[feature, p] + 1))
        return max(own) - max(rival)

    return graph.terms.decode(sorted(facts, key=lead))


def report(label: str, ranked: list[Triple], wrong: dict[Triple, str]) -> None:
    found = Counter(wrong[triple] for triple in ranked[: len(wrong)] if triple in wrong)
    by_kind = ", ".join(f"{kind} {found[kind] / count:.2f}" for kind, count in Counter(wrong.values()).items())
    of_50 = sum(triple in wrong for triple in ranked[:50])
    print(f"{label}: found {found.total() / len(wrong):.2f} of {len(wrong)} ({by_kind}); {of_50} of the first 50")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=KINDS)
    parser.add_argument("graph", type=Path)
    parser.add_argument("--kinds", nargs="+")
    parser.add_argument("--false", type=Path, help="Add triples of this file, and plant nothing else.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only-baseline", action="store_true")
    arguments = parser.parse_args()

    chance = random.Random(arguments.seed)
    triples = triples_in(arguments.graph)
    if arguments.false:
        false = triples_in(arguments.false)
        removed, wrong = set[Triple](), dict.fromkeys(chance.sample(false, round(SHARE * len(triples))), "false")
    else:
        removed, wrong = planted(
            snapshot(triples, []), arguments.task, arguments.kinds or KINDS[arguments.task], chance
        )
    graph = snapshot([triple for triple in triples if triple not in removed] + list(wrong), [])

    report("baseline", baseline(graph, arguments.task), wrong)
    if not arguments.only_baseline:
        doubts = Examined.from_arrays(learn(arguments.task, graph, Options(), doubting=True).model).raised
        report("kgcomplete", [doubt.triple for doubt in doubts], wrong)
        print(f"mean doubt of as many first: {sum(doubt.doubt for doubt in doubts[: len(wrong)]) / len(wrong):.2f}")


if __name__ == "__main__":
    main()
