"""Guesses as people want them listed: a thing's narrowest class, and one line for all that one sure rule explains."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from kgcomplete.model.errors import RequestError
from kgcomplete.model.inference import Inference
from kgcomplete.model.matrices import row_of
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple, is_resource
from kgcomplete.model.triples import Mask
from kgcomplete.model.view import PLAUSIBLE
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters

#: As the reasons of the link methods quote a rule and its record.
_RULE = re.compile(r"the rule '(if .+?, then .+?)' holds in ([\d,]+) of ([\d,]+) cases checked")
_NEAR_CERTAIN = 0.9
_SMALLEST_GROUP = 3
_SHOWN_BELOW_THRESHOLD = 10
_AS_SURE = 0.05  # A difference in confidence that does not make a wider class worth a line.
_NEARLY_ALL = 0.95
_FEWEST_UNDER_A_TOP_CLASS = 100


class Rated(Protocol):
    @property
    def triple(self) -> Triple: ...

    @property
    def confidence(self) -> float: ...


R = TypeVar("R", bound=Rated)


@dataclass(frozen=True, slots=True)
class Group:
    """The plausible guesses that one near-certain rule explains."""

    id: str  # It changes with the members, so a decision is on exactly those that were shown.
    rule: str
    record: str
    guesses: tuple[Inference, ...]  # The most confident first.

    @property
    def confidence(self) -> float:
        return self.guesses[0].confidence


@dataclass(frozen=True, slots=True)
class Listing:
    entries: list[Inference | Group]  # The most confident first.
    is_below_threshold: bool  # Nothing reached it, so these are the best that there are.


def listing(generation: Generation, about: Term | None, task: str | None, lowest: float) -> Listing:
    """With `about`, also the consequences that mention it."""

    def chosen(threshold: float | None, limit: int | None = None) -> list[Inference]:
        filters = Filters(threshold, about=about, task=task, direct=not about)
        found = list(generation.inferences.select(filters, limit=limit, evidence=False))
        return _without_mirror_images(narrowest(generation.snapshot, found))

    guesses = chosen(lowest)
    if not guesses:
        best = chosen(None, limit=20 * _SHOWN_BELOW_THRESHOLD)  # Most of them may be left out as too wide.
        return Listing(list(best[:_SHOWN_BELOW_THRESHOLD]), is_below_threshold=True)
    listed = {guess.triple for guess in guesses}
    whole = [group for group in generation.derive(groups) if all(guess.triple in listed for guess in group.guesses)]
    grouped = {guess.triple for group in whole for guess in group.guesses}
    entries: list[Inference | Group] = [*whole, *(guess for guess in guesses if guess.triple not in grouped)]
    return Listing(sorted(entries, key=lambda entry: -entry.confidence), is_below_threshold=False)


def narrowest(graph: Snapshot, rated: Sequence[R]) -> list[R]:
    """Without a class beside a narrower one that is plausible or as sure, or one that nearly everything is under."""
    classifying = {*graph.settings.type_properties, *graph.settings.hierarchy_properties}
    placements = [each for each in rated if each.triple[1] in classifying and is_resource(each.triple[2])]
    if not placements:
        return list(rated)
    best_narrower: dict[tuple[Term, Term, int], float] = {}
    for each in placements:
        subject, predicate, kind = each.triple
        for wider in row_of(graph.strict_ancestors, graph.terms.id(kind)).tolist():
            key = subject, predicate, wider
            best_narrower[key] = max(each.confidence, best_narrower.get(key, 0))

    too_wide = set()
    for each in placements:
        subject, predicate, kind = each.triple
        narrower = best_narrower.get((subject, predicate, graph.terms.id(kind)))
        is_covered = narrower is not None and narrower >= min(PLAUSIBLE, each.confidence - _AS_SURE)
        trivial = _trivial_types if predicate in graph.settings.type_properties else _top_classes
        if is_covered or graph.derive(trivial)[graph.terms.id(kind)]:
            too_wide.add(each.triple)
    return [each for each in rated if each.triple not in too_wide]


def _top_classes(graph: Snapshot) -> Mask:
    """Those above nearly all other classes of the hierarchy, such as "entity"."""
    descendants = np.bincount(graph.ancestors.indices, minlength=graph.size)
    placed = np.count_nonzero(np.diff(graph.ancestors.indptr))
    return descendants >= max(_NEARLY_ALL * placed, _FEWEST_UNDER_A_TOP_CLASS)


def _trivial_types(graph: Snapshot) -> Mask:
    """The top classes that also hold nearly all typed things. Many may be in classes outside the hierarchy."""
    is_top = graph.derive(_top_classes)
    if not is_top.any():
        return is_top
    typed = len(np.unique(graph.type_facts[:, 0]))
    return is_top & (graph.class_sizes >= _NEARLY_ALL * typed)


def _without_mirror_images(guesses: list[Inference]) -> list[Inference]:
    """Without a consequence that only says a listed guess backwards."""
    listed = {guess.triple for guess in guesses}

    def is_mirror_image(guess: Inference) -> bool:
        if not guess.follows_from or guess.follows_from not in listed:
            return False
        subject, _, value = guess.follows_from
        return (guess.triple[0], guess.triple[2]) == (value, subject)

    return [guess for guess in guesses if not is_mirror_image(guess)]


def groups(generation: Generation) -> list[Group]:
    by_rule = defaultdict[tuple[str, str], list[Inference]](list)
    for guess in generation.inferences.select(Filters(PLAUSIBLE, direct=True), evidence=False):
        if quoted := _RULE.search(guess.reason):
            right, checked = (int(count.replace(",", "")) for count in quoted.groups()[1:])
            if right >= _NEAR_CERTAIN * checked:
                by_rule[quoted[1], f"{right:,} of {checked:,}"].append(guess)
    return [
        Group(_group_id(guesses), rule, record, tuple(guesses))
        for (rule, record), guesses in by_rule.items()
        if len(guesses) >= _SMALLEST_GROUP
    ]


def group_called(generation: Generation, id: str) -> Group:
    for group in generation.derive(groups):
        if group.id == id:
            return group
    raise RequestError(f"There is no group {id[:20]}. A group's id changes with its guesses: list them again.")


def _group_id(guesses: list[Inference]) -> str:
    return hashlib.blake2b(repr([guess.triple for guess in guesses]).encode(), digest_size=3).hexdigest()
