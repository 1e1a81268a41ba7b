"""Most ways of typing a thing are one sum: what it has, times what each of those says for the class."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import subjects
from kgcomplete.methods.base import Method, Reason, Signals
from kgcomplete.model.matrices import at_least, entries, in_blocks, largest, scale_rows, strongest
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Ids, Triples, stack

_CONSIDERED, _QUOTED = 10, 3  # Voters, for one reason.
_MOST_DENSE = 3000  # Classes.


class Summand(NamedTuple):
    amount: float
    voter: int


@dataclass(frozen=True)
class Ballot:
    """A thing's tally for a class is the sum, over its voters, of their weights times their votes for that class."""

    voters: csr_array  # Resources × voters: the weights of the words, facts or similar things that speak about each.
    votes: csr_array | Floats  # Voters × classes.
    growth: int = 1  # The power of the number of known types that its tallies grow with.

    def tally(self, things: Ids) -> csr_array | Floats:
        return self.voters[things] @ self.votes

    def largest_summands(self, things: Ids, columns: Ids) -> Iterator[list[Summand]]:
        """For each thing and class, the largest terms of the tally, the largest first."""
        terms = self.voters[things]
        terms.data *= entries(self.votes, terms.indices, np.repeat(columns, np.diff(terms.indptr)))
        terms = strongest(at_least(terms, 1e-9), _CONSIDERED)
        for start, end in pairwise(terms.indptr.tolist()):
            amounts, voters = terms.data[start:end].tolist(), terms.indices[start:end].tolist()
            yield sorted(map(Summand, amounts, voters), reverse=True)


@dataclass(frozen=True, eq=False)
class Voting(Method):
    """The first ballot proposes and explains. Further ones are only signals."""

    classes: Ids  # Sorted. The columns of the votes.
    density: float  # Types per thing. A trial has fewer, which must not make all its tallies look weaker.
    reads_subjects = True
    floor: ClassVar[float]  # Less is not worth proposing, unless a long list is asked for.

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        return cls(inhabited(graph), density(graph))

    @abstractmethod
    def ballots(self, graph: Snapshot) -> dict[str, Ballot]:
        """By the name of the signal that each gives."""

    @abstractmethod
    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason | None: ...

    def is_quotable(self, graph: Snapshot, thing: int, kind: int, voter: int) -> bool:
        return True

    def columns(self, classes: Ids) -> NDArray[np.int32]:
        """The column of each class, or -1 if it is new."""
        places = np.searchsorted(self.classes, classes)
        return np.where(np.append(self.classes, ANY)[places] == classes, places, -1).astype(np.int32)

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        ballot = self._main_ballot(graph)
        known = subjects(graph).derive(self._known)
        things = questions[questions[:, 2] == ANY]
        classes = questions[self.columns(questions[:, 2]) >= 0]
        rows, columns = self._best(ballot.tally(things[:, 0]), known[things[:, 0]], top)
        proposed = [stack(things[rows, 0], things[rows, 1], self.classes[columns])]
        for (_, predicate, kind), column in zip(classes, self.columns(classes[:, 2]), strict=True):
            _, found = self._best((ballot.voters @ ballot.votes[:, [column]]).T, known[:, [column]].T, top)
            proposed.append(stack(found, predicate, kind))
        return np.concatenate(proposed)

    def _main_ballot(self, graph: Snapshot) -> Ballot:
        return next(iter(graph.derive(self.ballots).values()))

    def _known(self, graph: Snapshot) -> csr_array:
        return graph.types[:, self.classes]

    def _best(self, tally: csr_array | Floats, known: csr_array, top: int) -> tuple[Ids, Ids]:
        floor = self.floor * min(1, (5 / top) ** 4)
        likely = at_least(tally, floor)
        rows, columns = strongest(likely - likely.multiply(known), top).nonzero()
        return rows, columns

    def score(self, graph: Snapshot, triples: Triples) -> Signals:
        """Each ballot's tally, and the first one's beside that of the class above."""
        things, rows = np.unique(triples[:, 0], return_inverse=True)

        def of_classes(tally: csr_array | Floats, classes: Ids) -> Floats:
            columns = self.columns(classes)
            return np.where(columns >= 0, entries(tally, rows, columns), np.nan)

        signals: Signals = {}
        beside_parent = None
        for name, ballot in graph.derive(self.ballots).items():
            tally = ballot.tally(things)
            own = of_classes(tally, triples[:, 2])
            signals[name] = own / self.density**ballot.growth
            if beside_parent is None:
                parent = of_classes(tally, graph.derive(nearest_parent)[triples[:, 2]])
                beside_parent = own / (np.abs(parent) + self.floor)
        return signals | {"beside the parent": np.asarray(beside_parent)}

    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        reasons: list[Reason | None] = [None] * len(triples)
        columns = self.columns(triples[:, 2])
        rows = np.flatnonzero(columns >= 0)
        summed = self._main_ballot(graph).largest_summands(triples[rows, 0], columns[rows])
        for row, (thing, _, kind), summands in zip(rows.tolist(), triples[rows].tolist(), summed, strict=True):
            quotable = (summand for summand in summands if self.is_quotable(graph, thing, kind, summand.voter))
            quoted = list(islice(quotable, _QUOTED))
            if voters := [voter for amount, voter in quoted if amount >= quoted[0].amount / 4]:
                reasons[row] = self.reason(graph, thing, kind, voters)
        return reasons


def density(graph: Snapshot) -> float:
    """Among the things that have a type, since those that lose their last one drop out of the counts."""
    return float(graph.types.nnz / max(graph.derive(is_typed).sum(), 1))


def shares(graph: Snapshot, voters: csr_array, classes: Ids, floor: float) -> csr_array:
    """Voters × classes: P(class | voter) among things with a type, shrunk where they are few."""
    holders = voters.T.tocsr()
    types = graph.types[:, classes]
    holders = scale_rows(holders, 1 / (holders @ graph.derive(is_typed) + 1.5))
    return in_blocks(lambda block: at_least(block @ types, floor), holders)


def inhabited(graph: Snapshot) -> Ids:
    return np.flatnonzero(graph.class_sizes).astype(np.int32)


def largest_classes(graph: Snapshot) -> Ids:
    """For models that rate every thing for every class, and so would take quadratic time with no bound on these."""
    return largest(graph.class_sizes, _MOST_DENSE)


def is_typed(graph: Snapshot) -> Floats:
    return np.asarray(np.diff(graph.types.indptr) > 0, np.float32)


def typed_things(graph: Snapshot) -> Ids:
    return np.flatnonzero(np.diff(graph.types.indptr)).astype(graph.members.indices.dtype)


def nearest_parent(graph: Snapshot) -> Ids:
    """For each class its smallest parent, or ANY."""
    child, parent = graph.parents.nonzero()
    order = np.argsort(-graph.class_sizes[parent], kind="stable")
    nearest = np.full(graph.size, ANY, np.int32)
    nearest[child[order]] = parent[order]
    return nearest
