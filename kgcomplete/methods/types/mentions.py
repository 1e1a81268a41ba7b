"""A name or description often names the class. This needs no members to learn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.base import Reason
from kgcomplete.methods.observations import observe
from kgcomplete.methods.sharing import shared
from kgcomplete.methods.text import STOP_WORDS, head_noun, words
from kgcomplete.methods.types.votes import Ballot, Voting
from kgcomplete.model.matrices import ones_where
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.wording import listing


@dataclass(frozen=True, eq=False)
class Mentions(Voting):
    """Each tally is the share of the class's label, or of its head noun, that is found in one place."""

    floor = 0.9

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        return cls(graph.classes, density=1)

    def ballots(self, graph: Snapshot) -> list[Ballot]:
        present, row = shared(graph, _index)
        labels = list(map(graph.label, self.classes.tolist()))
        whole, head = [set(words(label)) - STOP_WORDS for label in labels], [{head_noun(label)} for label in labels]

        def ballot(names: list[set[str]], *kinds: str) -> Ballot:
            keys = (
                (f"{k}  {word}", at, 1 / len(name)) for at, name in enumerate(names) for word in name for k in kinds
            )
            rows, columns, parts = np.array([(row[key], *rest) for key, *rest in keys if key in row]).reshape(-1, 3).T
            places = rows.astype(np.int32), columns.astype(np.int32)
            return Ballot(present, csr_array((parts, places), (len(row), len(names)), np.float32))

        ways = (
            (whole, "name", "opening"),
            (whole, "name"),
            (whole, "word"),
            (head, "head"),
            (head, "opening"),
            (head, "genus"),
        )
        return [ballot(*way) for way in ways]

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        seen = observe(graph)
        places, _, found = zip(*(seen.keys[voter].split(" ") for voter in voters), strict=True)
        where = "name" if set(places) == {"name"} else "name or text" if "name" in places else "text"
        quoted = listing(f"'{word}'" for word in found)
        text = f"Its {where} says {quoted}, as the name of {graph.label(kind)} does."
        return Reason(text, seen.evidence(graph, seen.sources, thing, voters))


def _index(graph: Snapshot) -> tuple[csr_array, dict[str, int]]:
    seen = observe(graph)
    return ones_where(seen.sources), {key: place for place, key in enumerate(seen.keys)}
