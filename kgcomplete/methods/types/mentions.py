"""A name or description often names the class. This needs no members to learn from."""

from dataclasses import dataclass
from itertools import product
from typing import Self

from scipy.sparse import csr_array

from kgcomplete.methods.base import Reason
from kgcomplete.methods.descriptions import Descriptions
from kgcomplete.methods.text import STOP_WORDS, head_noun, words
from kgcomplete.methods.types.votes import Ballot, Voting
from kgcomplete.model.matrices import matrix_of, ones_where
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

    def ballots(self, graph: Snapshot) -> dict[str, Ballot]:
        present, row_of_key = graph.derive(Descriptions).derive(_index)
        labels = list(map(graph.label, self.classes.tolist()))
        whole = [set(words(label)) - STOP_WORDS for label in labels]
        head = [{head_noun(label)} for label in labels]

        def ballot(names: list[set[str]], *kinds: str) -> Ballot:
            """Each word of a class's name votes for an equal share of it, when seen as a key of these kinds."""
            votes = {}
            for column, name in enumerate(names):
                for word, kind in product(name, kinds):
                    if (key := f"{kind}  {word}") in row_of_key:
                        votes[row_of_key[key], column] = 1 / len(name)
            return Ballot(present, matrix_of(votes, (len(row_of_key), len(names))))

        return {
            "label in name or opening": ballot(whole, "name", "opening"),
            "label in name": ballot(whole, "name"),
            "label in text": ballot(whole, "word"),
            "head noun as head noun": ballot(head, "head"),
            "head noun in opening": ballot(head, "opening"),
            "head noun as genus": ballot(head, "genus"),
        }

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        descriptions = graph.derive(Descriptions)
        places, _, found = zip(*(descriptions.keys[voter].split(" ") for voter in voters), strict=True)
        where = "name" if set(places) == {"name"} else "name or text" if "name" in places else "text"
        quoted = listing(f"'{word}'" for word in found)
        text = f"Its {where} says {quoted}, as the name of {graph.label(kind)} does."
        return Reason(text, descriptions.evidence(graph, descriptions.sources, thing, voters))


def _index(descriptions: Descriptions) -> tuple[csr_array, dict[str, int]]:
    """Resources × keys, of ones, and the column of each key."""
    return ones_where(descriptions.sources), {key: place for place, key in enumerate(descriptions.keys)}
