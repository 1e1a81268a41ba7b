"""Answers: the count where many members are known, the boxes where few are, and both held between the bounds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

from kgcomplete.model.answer import Answer, Basis
from kgcomplete.model.concepts import Concept, Conditional
from kgcomplete.model.inference import Arrays
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.statistical.axioms import axioms_of
from kgcomplete.statistical.bounds import Bounds, TBox
from kgcomplete.statistical.boxes import load_boxes
from kgcomplete.statistical.counting import Population
from kgcomplete.statistical.logic import Logic, basics_of
from kgcomplete.statistical.plausible import World
from kgcomplete.statistical.programs import FINEST
from kgcomplete.statistical.support import Support

_MANY = 30  # From this many members on, the count stands alone.
_BOXES_WEIGHT = 1.5  # The members that the boxes count for beside very few. It fades until there are many.
_FIXED = 1e-4  # Bounds this close together leave nothing to estimate.


@dataclass(frozen=True, slots=True)
class Estimate:
    share: float | None
    basis: Basis
    likely: tuple[float, float] | None = None


class Reasoner:
    """Counts and bounds rest on `graph` and `stated`, which may be newer than `model`."""

    def __init__(self, graph: Snapshot, stated: Sequence[Conditional], model: Arrays | None) -> None:
        axioms = graph.derive(axioms_of)
        self.tbox = TBox(Logic(axioms, stated), stated)
        self.population = Population(graph)
        self._boxes = load_boxes(model, axioms, stated, self.population) if model else None
        self._support = Support(self._boxes, self.population, self.tbox) if self._boxes else None

    def estimate(self, target: Concept, given: Concept, world: World | None = None) -> Estimate:
        """Of the share in the graph or, with a `world`, of the share that guesses suggest."""
        bounds = self.tbox.bounds(target, given)
        if bounds.empty:
            return Estimate(None, Basis.EMPTY)
        if bounds.width < _FIXED:
            estimate = Estimate(bounds.middle, self._basis_of_bounds(target, given))
        elif from_members := self._from_members(target, given, bounds, world):
            estimate = from_members
        elif shares := self._in_boxes(target, given):
            estimate = Estimate(median(shares), Basis.BOXES)
        elif bounds.width < 1:
            estimate = Estimate(bounds.middle, Basis.STATED)
        else:
            return Estimate(None, Basis.NOTHING)
        if world and not estimate.likely:
            estimate = replace(estimate, likely=(bounds.lower, bounds.upper))
        return _held_within(bounds, estimate)

    def answer(self, query: str, target: Concept, given: Concept, world: World | None = None) -> Answer:
        bounds = self.tbox.bounds(target, given)
        estimate = self.estimate(target, given, world)
        shares = [] if bounds.empty else self._in_boxes(target, given)
        likely_lower, likely_upper = estimate.likely or (None, None)
        return Answer(
            query,
            estimate.share,
            bounds.lower,
            bounds.upper,
            bounds.exact,
            bounds.tolerance,
            spread=(bounds.clamp(min(shares)), bounds.clamp(max(shares))) if shares else None,
            counted=self.population.count(target, given),
            notes=tuple(self._notes(bounds, estimate.basis)),
            basis=estimate.basis,
            likely_lower=likely_lower,
            likely_upper=likely_upper,
        )

    def _from_members(self, target: Concept, given: Concept, bounds: Bounds, world: World | None) -> Estimate | None:
        """None if the condition has no members, or if only stated shares speak of the target."""
        if bounds.width < 1 and not all(len(self.population.members(basic)) for basic in basics_of(target)):
            return None
        if world and (likely := world.share(target, given)):
            share, _ = self._smoothed(target, given, likely.share, likely.size)
            return Estimate(share, Basis.GUESSES, (min(likely.lower, share), max(likely.upper, share)))
        if count := self.population.count(target, given):
            return Estimate(*self._smoothed(target, given, count.share, count.size))
        return None

    def _smoothed(self, target: Concept, given: Concept, share: float, size: float) -> tuple[float, Basis]:
        """The share among `size` members, with the boxes as a prior where these are few (an m-estimate)."""
        if size >= _MANY or not (shares := self._in_boxes(target, given)):
            return share, Basis.COUNT
        weight = _BOXES_WEIGHT * (1 - size / _MANY)
        return (size * share + weight * median(shares)) / (size + weight), Basis.COUNT_AND_BOXES

    def _in_boxes(self, target: Concept, given: Concept) -> list[float]:
        """The share in each fitted model, or none if what they were fitted to says nothing of it."""
        if self._boxes and self._support and self._support.covers(target, given):
            return self._boxes.shares(target, given)
        return []

    def _basis_of_bounds(self, target: Concept, given: Concept) -> Basis:
        return Basis.STATED if self.tbox.without_stated.certain_share(target, given) is None else Basis.AXIOMS

    def _notes(self, bounds: Bounds, basis: Basis) -> Iterator[str]:
        if basis == Basis.EMPTY:
            yield "The condition is empty: the axioms and conditionals leave it no members."
        if basis == Basis.NOTHING:
            yield "Nothing supports an estimate: the condition has no known members, and no share bounds the answer."
        if bounds.contradictory:
            yield "Some conditionals contradict each other. 'kgcomplete check' names them."
        elif bounds.tolerance > FINEST:
            yield f"As written, the shares contradict each other, so each was widened by {bounds.tolerance:g}."


def _held_within(bounds: Bounds, estimate: Estimate) -> Estimate:
    """Stated shares overrule everything else."""
    assert estimate.share is not None
    share = bounds.clamp(estimate.share)
    if abs(share - estimate.share) > _FIXED:
        return Estimate(share, Basis.STATED, estimate.likely and (bounds.lower, bounds.upper))
    if not estimate.likely:
        return Estimate(share, estimate.basis)
    lower, upper = estimate.likely
    return Estimate(share, estimate.basis, (bounds.clamp(lower), bounds.clamp(upper)))
