"""Everything learned for one task: it rates any triple, and says why."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kgcomplete.learning.combiner import Combiner
from kgcomplete.learning.ensemble import Ensemble
from kgcomplete.learning.rivals import contenders, limited_by_rivals
from kgcomplete.methods import method_class
from kgcomplete.methods.base import Reason
from kgcomplete.methods.candidates import Candidates
from kgcomplete.methods.storage import Unpacker, pack
from kgcomplete.methods.task import Plan
from kgcomplete.methods.tasks import task_named
from kgcomplete.model.errors import StoreError
from kgcomplete.model.inference import Arrays
from kgcomplete.model.priors import Doubles
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import Floats, Triples, TripleSet, distinct

COMBINED = "combined"  # Credited where each of several methods, taken alone, counts against a guess.
_BELIEVABLE = 0.6  # A reason whose record is less than this share of the confidence needs another beside it.


@dataclass(frozen=True)
class _Stored:
    task: str
    plan: Plan
    methods: list[str]
    combiner: Combiner
    owners: NDArray[np.intp]
    ordinary: Floats
    resources: list[Term]


@dataclass(frozen=True)
class Predictor:
    ensemble: Ensemble
    combiner: Combiner
    owners: NDArray[np.intp]  # For each signal, the place of its method in the ensemble.
    ordinary: Floats  # The signals of an unremarkable candidate.
    resources: list[Term]  # Those it was trained on, by id. See `Snapshot.renumbered`.

    def candidates(self, graph: Snapshot, triples: Triples) -> Candidates:
        candidates = self.ensemble.score(graph, triples)
        if candidates.signals.shape[1] != len(self.owners):
            raise StoreError("The models were trained by another version of a method. Run 'kgcomplete complete'.")
        return candidates

    def confidence(self, graph: Snapshot, triples: Triples) -> Doubles:
        """Of any triples that the graph lacks, each among the rivals that `complete` would have found for it."""
        if not len(triples):
            return np.zeros(0)
        task = self.ensemble.task
        different = TripleSet(triples)
        candidates = self.candidates(graph, different.triples)
        confidence = self.combiner.confidence(candidates)
        contested = distinct(candidates.situations.questions[contenders(candidates.situations, confidence)])
        if len(contested) and (rivals := self.ensemble.answer(graph, contested)):
            rivals = rivals.take(~different.contains(rivals.triples))
            candidates = Candidates.joined([candidates, rivals])
            confidence = np.concatenate([confidence, self.combiner.confidence(rivals)])
        return limited_by_rivals(task, graph, candidates, confidence)[different.find(triples)]

    def contributions(self, candidates: Candidates) -> Floats:
        """Triples × methods: how far the log odds fall when a method's signals are made ordinary."""
        whole = self.combiner.log_odds(candidates)
        falls = []
        for place in range(len(self.ensemble.methods)):
            muted = replace(candidates, signals=np.where(self.owners == place, self.ordinary, candidates.signals))
            falls.append(whole - self.combiner.log_odds(muted))
        return np.column_stack(falls)

    def reasons(self, graph: Snapshot, candidates: Candidates, confidence: Doubles) -> list[tuple[str, Reason] | None]:
        """For each triple, the method that contributed most, and a reason. None where no method can give one."""
        if not len(candidates):
            return []
        weights = self.contributions(candidates)
        names = list(self.ensemble.methods)
        offered = self._offered(graph, candidates.triples, weights, confidence)
        told: list[tuple[str, Reason] | None] = []
        for contributions, reasons in zip(weights, offered, strict=True):
            credited = names[contributions.argmax()] if contributions.max() >= 0 or len(names) == 1 else COMBINED
            told.append((credited, _joined(reasons)) if reasons else None)
        return told

    def _offered(self, graph: Snapshot, triples: Triples, weights: Floats, confidence: Doubles) -> list[list[Reason]]:
        """The methods are asked in order of their weights, until a reason's record makes the confidence believable."""
        methods = list(self.ensemble.methods.values())
        is_last_resort = np.array([method.last_resort for method in methods])
        priorities = np.where(is_last_resort, weights.clip(max=1e-9), weights)
        offered: list[list[Reason]] = [[] for _ in triples]
        wanting = np.ones(len(triples), bool)
        for turn in np.argsort(-priorities, axis=1, kind="stable").T:
            for place, method in enumerate(methods):
                rows = np.flatnonzero(wanting & (turn == place)).tolist()
                reasons = method.explain(graph, triples[rows]) if rows else []
                for row, reason in zip(rows, reasons, strict=True):
                    if reason and (not offered[row] or weights[row, place] > 0):
                        offered[row].append(reason)
                        wanting[row] = reason.record < _BELIEVABLE * confidence[row]
        return offered

    def to_arrays(self) -> Arrays:
        task, plan, methods = self.ensemble.task, self.ensemble.plan, self.ensemble.methods
        stored = _Stored(task.name, plan, [*methods], self.combiner, self.owners, self.ordinary, self.resources)
        return pack({"pipeline": stored} | {f"method.{name}": method for name, method in methods.items()})

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        unpack = Unpacker(arrays)
        stored = unpack(_Stored, "pipeline")
        methods = {name: unpack(method_class(stored.task, name), f"method.{name}") for name in stored.methods}
        ensemble = Ensemble(task_named(stored.task), stored.plan, methods)
        return cls(ensemble, stored.combiner, stored.owners, stored.ordinary, stored.resources)


def _joined(reasons: list[Reason]) -> Reason:
    """The first, with the one that has the best record before it if that is another."""
    first = reasons[0]
    best = max(reasons, key=lambda reason: reason.record)
    return first if best is first else best.joined(first)
