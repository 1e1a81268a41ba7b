"""What speaks against a stated class or parent: the terms that are most like its subject are elsewhere."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.base import Reason
from kgcomplete.model.matrices import indicator, row_of, strongest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Triples
from kgcomplete.model.wording import listing

_NEIGHBOURS, _FEWEST_NEIGHBOURS = 10, 3
_FEW = 0.3  # A share of the neighbours.
_FEWEST_OTHERS = 3
_NAMED = 2


def dissent(graph: Snapshot, facts: Triples, similar: csr_array, of_classes: bool) -> list[Reason | None]:
    """`similar` leads from each term to the like terms that have a class. The facts are parents, or else types."""
    placed = graph.hierarchy_facts if of_classes else graph.type_facts
    places = _Places(
        placed,
        indicator(placed[:, 0], np.arange(len(placed)), (graph.size, len(placed))),
        graph.parents if of_classes else graph.own_types,
        graph.ancestors if of_classes else graph.types,
        "under" if of_classes else "in",
    )
    nearest = strongest(similar[facts[:, 0]], _NEIGHBOURS)
    return [places.against(graph, s, o, row_of(nearest, row).tolist()) for row, (s, _, o) in enumerate(facts.tolist())]


@dataclass(frozen=True)
class _Places:
    facts: Triples
    facts_by_term: csr_array
    narrowest: csr_array  # From each term to its narrowest classes,
    classes: csr_array  # and to all of them.
    preposition: str

    @cached_property
    def sizes(self) -> Floats:
        sizes: Floats = self.classes.sum(axis=0)
        return sizes

    def against(self, graph: Snapshot, subject: int, stated: int, nearest: list[int]) -> Reason | None:
        # What lies under the subject is in the stated class by the very fact.
        others = [other for other in nearest if subject not in row_of(self.classes, other)]
        agreeing = sum(other == stated or stated in row_of(self.classes, other) for other in others)
        if len(others) < _FEWEST_NEIGHBOURS or agreeing > _FEW * len(others):
            return None
        text = f"Of the {len(others)} terms most like it, {_are(agreeing)} {self.preposition} {graph.label(stated)}"
        record = 1 - agreeing / len(others)

        own = row_of(self.classes, subject)
        counts = Counter(c for other in others for c in row_of(self.narrowest, other).tolist() if c not in own)
        commonest, count = max(counts.items(), key=itemgetter(1), default=(ANY, 0))
        if count <= max(1, _FEW * len(others)):
            # That few are in a class says nothing if it has hardly any others.
            return Reason(f"{text}.", (), record) if self.sizes[stated] > _FEWEST_OTHERS else None
        there = [other for other in others if commonest in row_of(self.classes, other)]
        examples = [other for other in there if commonest in row_of(self.narrowest, other)][:_NAMED]
        about = self.facts[np.concatenate([row_of(self.facts_by_term, example) for example in examples])]
        evidence = tuple((s, p, o) for s, p, o in about.tolist() if o == commonest)
        names = listing(map(graph.label, examples))
        text += f", and {len(there)} are {self.preposition} {graph.label(commonest)}, such as {names}."
        return Reason(text, evidence, record)


def _are(count: int) -> str:
    return {0: "none is", 1: "only 1 is"}.get(count, f"only {count} are")
