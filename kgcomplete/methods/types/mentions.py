"""A name or description often names the class. This needs no members to learn from."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import per_subject
from kgcomplete.methods.base import Reason
from kgcomplete.methods.descriptions import Descriptions, asked_descriptions
from kgcomplete.methods.features import WORDS
from kgcomplete.methods.text import STOP_WORDS, head_noun, words
from kgcomplete.methods.types.votes import Ballot, Voting
from kgcomplete.model.matrices import matrix_of, ones_where
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.wording import listing

#: For each signal, the part of a class's label that is sought, and the kinds of key in which.
_PLACES = {
    "label in name or opening": ("label", ("name", "opening")),
    "label in name": ("label", ("name",)),
    "label in text": ("label", ("word",)),
    "head noun as head noun": ("head noun", ("head",)),
    "head noun in opening": ("head noun", ("opening",)),
    "head noun as genus": ("head noun", ("genus",)),
}


@dataclass(frozen=True, eq=False)
class Mentions(Voting):
    """Each tally is the share of the class's label, or of its head noun, that is found in one place."""

    floor = 0.9

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        return cls(graph.classes, density=1)

    @per_subject
    def ballots(self, graph: Snapshot) -> dict[str, Ballot]:
        """Each word of a class's name votes for an equal share of it, when seen as a key of certain kinds."""
        present, keys_by_kind = graph.derive(asked_descriptions).derive(_index)
        ballots = {}
        for signal, (part, kinds) in _PLACES.items():
            shares = graph.derive(self._shares_of_words)[part]
            votes = {}
            for kind in kinds:
                keys = keys_by_kind[kind]
                for word in keys.keys() & shares.keys():
                    votes.update({(keys[word], column): share for column, share in shares[word].items()})
            ballots[signal] = Ballot(present, matrix_of(votes, (present.shape[1], len(self.classes))))
        return ballots

    def _shares_of_words(self, graph: Snapshot) -> dict[str, dict[str, dict[int, float]]]:
        """By part of the label, word and column of the class."""
        shares: dict[str, dict[str, dict[int, float]]] = {"label": defaultdict(dict), "head noun": defaultdict(dict)}
        for column, label in enumerate(map(graph.label, self.classes.tolist())):
            name = set(words(label)) - STOP_WORDS
            for word in name:
                shares["label"][word][column] = 1 / len(name)
            shares["head noun"][head_noun(label)][column] = 1
        return shares

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        descriptions = graph.derive(asked_descriptions)
        places, _, found = zip(*(descriptions.keys[voter].split(" ") for voter in voters), strict=True)
        where = "name" if set(places) == {"name"} else "name or text" if "name" in places else "text"
        quoted = listing(f"'{word}'" for word in found)
        text = f"Its {where} says {quoted}, as the name of {graph.label(kind)} does."
        return Reason(text, descriptions.evidence(graph, descriptions.sources, thing, voters))


def _index(descriptions: Descriptions) -> tuple[csr_array, dict[str, dict[str, int]]]:
    """Resources × keys, of ones; and by kind and word, the column of each key that a word makes."""
    columns: dict[str, dict[str, int]] = {kind: {} for kind in WORDS}
    for column, key in enumerate(descriptions.keys):
        kind, _, word = key.split(" ", 2)
        if kind in columns:
            columns[kind][word] = column
    return ones_where(descriptions.sources), columns
