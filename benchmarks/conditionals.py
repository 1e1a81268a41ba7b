"""Both box models under the protocol of Zhu et al. 2023, and the time that an answer takes.

    python benchmarks/conditionals.py DATA [yago dbpedia yago4]

DATA holds conditionals/yago.sel.gz, conditionals/dbpedia.sel.gz and yago4/graph.nt.gz. A fifth of the conditionals
is hidden, those about the same concepts together. The estimates are the boxes' own, not held between the bounds.

EE    Embedding error: the mean distance from the conditionals that were fitted.
IE    Inference error: the mean distance from the interval that modus ponens gives a hidden one, where it gives any.
held  The mean distance from the hidden share itself.

With --small, the names are graphs. A twentieth of the things is kept, and estimates from these are compared with the
shares among all, by how many members of the condition were kept. Where none was, counting falls back to all things.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import numpy as np

import kgcomplete
from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.model.concepts import And, Concept, Conditional, Nominal, Some, conjunction, has_value
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Terms
from kgcomplete.model.vocabulary import THING
from kgcomplete.reading import read
from kgcomplete.statistical import BOX_METHODS
from kgcomplete.statistical.boxes import load_boxes
from kgcomplete.statistical.counting import Population
from kgcomplete.statistical.learn import distance, learn_boxes
from kgcomplete.statistical.logic import Axioms, Logic, basics_of, mentions
from kgcomplete.statistical.reasoner import Reasoner
from kgcomplete.statistical.sampling import common_concepts, count_conditionals

NO_GRAPH = Snapshot(Terms.of([]), np.empty((0, 3), np.int32), np.empty((0, 3), np.int32))


def counted(graph: Snapshot) -> list[Conditional]:
    """The four templates over the 60 largest classes and the 40 commonest existentials, from 30 members or more."""
    population = Population(graph)
    common = common_concepts(population)
    existentials = [some for some in common if isinstance(some, Some) and not isinstance(some.filler, Nominal)]
    concepts = [THING, *common[:60], *existentials[:40]]
    found = count_conditionals(concepts, population.matrix(concepts), np.random.default_rng(0))
    paired = (c for c, size in found.items() if size >= 30 and c.given != THING)
    return [c for c in paired if not (isinstance(c.target, Some) and isinstance(c.given, Some))]


def template(c: Conditional) -> int:
    if isinstance(c.target, Some):
        return 3
    if isinstance(c.given, Some):
        return 4
    return 2 if isinstance(c.given, And) else 1


def modus_ponens(given: Sequence[Conditional], hidden: Sequence[Conditional]) -> list[Conditional]:
    """From (C | A)[l₁, u₁] and (D | C and A)[l₂, u₂] follows (D | A)[l₁l₂, u₁u₂ + 1 − l₁]."""
    logic, first = Logic(Axioms(), given), defaultdict[Concept, list[Conditional]](list)
    second = {(c.target, logic.closure(basics_of(c.given))): c for c in given}
    for c in given:
        if c.lower > 0:
            first[c.given].append(c)
    derived = []
    for asked in hidden:
        if intervals := [
            (a.lower * b.lower, a.upper * b.upper + 1 - a.lower)
            for a in first[asked.given]
            if (b := second.get((asked.target, logic.closure(basics_of(a.target, a.given)))))
        ]:
            lowers, uppers = zip(*intervals, strict=True)
            derived.append(Conditional(asked.target, asked.given, max(lowers), min(1, *uppers)))
    return derived


def measure(name: str, conditionals: Sequence[Conditional]) -> None:
    chance = random.Random(0)
    is_hidden = {group: chance.random() < 0.2 for group in dict.fromkeys(map(mentions, conditionals))}
    given, hidden = ([c for c in conditionals if is_hidden[mentions(c)] == side] for side in (False, True))
    tests = {"EE": given, "IE": modus_ponens(given, hidden), "held": hidden}
    print(f"\n{name}:", {test: len(asked) for test, asked in tests.items()}, "Errors: all, then T1 to T4.")
    for method in reversed(BOX_METHODS):
        start = time.process_time()
        model = learn_boxes(NO_GRAPH, given, Options(methods=(method,))).model
        print(f"{method}: {time.process_time() - start:.0f} s of CPU")
        boxes = load_boxes(model, Axioms(), given, Population(NO_GRAPH))
        for test, asked in tests.items():
            errors = [(template(c), distance(c, median(boxes.shares(c.target, c.given)))) for c in asked]
            columns = ([error for kind, error in errors if wanted in (0, kind)] for wanted in range(5))
            print(f"  {test:4}", *(f"{mean(column):.4f}" if column else "     -" for column in columns))
    reasoner, sample, start = Reasoner(NO_GRAPH, given, model), chance.choices(hidden, k=100), time.process_time()
    width = mean((b := reasoner.tbox.bounds(c.target, c.given)).upper - b.lower for c in sample)
    print(f"bounds: {(time.process_time() - start) * 10:.1f} ms each, {width:.3f} wide")


def small_conditions(name: str, whole: Snapshot) -> None:
    chance = random.Random(0)
    everything = Population(whole)
    things = everything.members(THING)
    dropped = things[np.random.default_rng(0).random(len(things)) > 0.05]
    asserted, entailed = (triples[~np.isin(triples[:, 0], dropped)] for triples in (whole.asserted, whole.entailed))
    sample = Snapshot(whole.terms, asserted, entailed)
    reasoner = Reasoner(sample, (), learn_boxes(sample, (), Options()).model)
    errors = defaultdict[int, list[tuple[float, float]]](list)
    for target, given in random_questions(everything, chance):
        true = everything.count(target, given)
        count = reasoner.population.count(target, given)
        fallback = count or reasoner.population.count(target, THING)
        estimate = reasoner.estimate(target, given).share
        if true and fallback and estimate is not None:
            fewest = max(size for size in (0, 1, 3, 10, 30) if size <= (count.size if count else 0))
            errors[fewest].append((abs(fallback.share - true.share), abs(estimate - true.share)))
    print(f"\n{name}: known members, questions, mean error of the count and of the estimate")
    for fewest, pairs in sorted(errors.items()):
        print(f"  from {fewest:2} {len(pairs):5}", *(f"{error:.3f}" for error in np.mean(pairs, axis=0)))


def random_questions(population: Population, chance: random.Random) -> Iterator[tuple[Concept, Concept]]:
    """A condition is one or two traits, with 30 members or more. Half the targets are traits of a member."""
    graph = population.graph
    traits = defaultdict[int, list[Concept]](list)
    for thing, name in zip(*graph.types.nonzero(), strict=True):
        traits[int(thing)].append(graph.terms[name])
    for thing, role, value in graph.links.tolist():
        traits[thing].append(has_value(graph.terms[role], graph.terms[value]))
    sizes = Counter(chain.from_iterable(traits.values()))
    common = [trait for trait, size in sizes.items() if size >= 30]
    traits = {thing: [trait for trait in own if sizes[trait] >= 30] for thing, own in traits.items()}
    for _ in range(3000):
        given = chance.choice(common)
        if chance.random() < 0.5:
            given = conjunction(given, chance.choice(traits[chance.choice(population.members(given))]))
        members = population.members(given)
        target = chance.choice(traits[chance.choice(members)] if chance.random() < 0.5 else common)
        if len(members) >= 30 and target not in basics_of(given):
            yield target, given


def time_ranking(kb: KnowledgeBase) -> None:
    """A SPARQL query that ranks every class, beside the same query counting instances."""
    kb.complete("boxes")
    population = Population(kb.generation.snapshot)
    first, second = (population.graph.terms[id] for id in np.argsort(-population.graph.class_sizes)[1:3])
    classes = f"VALUES ?c {{ {' '.join(population.graph.terms[id] for id in population.graph.classes)} }}"
    kb.query(f"SELECT (kgc:probability({first}, {second}) AS ?p) {{}}")
    for name, query in {
        "kgc:probability": f"SELECT ?c (kgc:probability(?c, {first}) AS ?p) {{ {classes} }} ORDER BY DESC(?p)",
        "COUNT": f"SELECT ?c (COUNT(*) AS ?p) {{ {classes} ?x a ?c, {first} }} GROUP BY ?c ORDER BY DESC(?p)",
    }.items():
        start = time.process_time()
        kb.query(query)
        print(f"{name}: {(time.process_time() - start) / len(population.graph.classes) * 1e6:.0f} µs a class")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=["yago", "dbpedia", "yago4"])
    parser.add_argument("--small", action="store_true", help="Compare estimates with counts on small conditions.")
    arguments = parser.parse_args()
    for name in arguments.names:
        if (file := arguments.data / "conditionals" / f"{name}.sel.gz").exists():
            measure(name, read(file)[0].conditionals)
            continue
        with TemporaryDirectory() as folder:
            kb = kgcomplete.open(Path(folder, "store"))
            kb.load(arguments.data / name / "graph.nt.gz")
            if arguments.small:
                small_conditions(name, kb.generation.snapshot)
            else:
                measure(name, counted(kb.generation.snapshot))
                time_ranking(kb)


if __name__ == "__main__":
    main()
