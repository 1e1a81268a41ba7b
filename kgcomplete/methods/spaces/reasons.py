"""A place in a conceptual space, told to people."""

from dataclasses import dataclass

import numpy as np

from kgcomplete.methods.base import Reason
from kgcomplete.methods.descriptions import Descriptions
from kgcomplete.methods.features import WORDS, Features
from kgcomplete.methods.spaces.descent import grouped
from kgcomplete.methods.spaces.geometry import EVERYTHING
from kgcomplete.methods.spaces.induction import Induction
from kgcomplete.model.matrices import entries, row_of
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Ids
from kgcomplete.model.wording import listing

_LONGEST_PHRASE = 70


@dataclass(frozen=True, slots=True)
class Dimension:
    label: str
    conf: float  # Its term in equation 2: above zero, it speaks for the class.
    value: float
    mean: float
    spread: float
    parent_mean: float
    parent_spread: float


@dataclass(frozen=True, slots=True)
class Profile:
    """One thing beside a class and its parent."""

    parent: str  # A label.
    dimensions: list[Dimension]


def reasons(
    graph: Snapshot, features: Features, induction: Induction, points: Ids, classes: Ids
) -> list[Reason | None]:
    """Names the words of each point that most draw it from the typical member of a wider class to its class."""
    found: list[Reason | None] = [None] * len(points)
    inhabited = np.flatnonzero(induction.sizes[classes]).astype(np.int32)
    vectors = induction.asked[points]
    vectors.data *= [features.is_legible(graph, column) for column in vectors.indices.tolist()]
    for wider, at in grouped(_nearest_known(induction, points[inhabited], classes[inhabited])):
        at = inhabited[at]
        typical = _name(graph, wider)
        distinct, places = np.unique(classes[at], return_inverse=True)
        contrast = induction.contrast(wider, distinct, [induction.level(wider).space])
        distinctive = contrast.distinctive_words(induction.vectors, vectors[at], places.astype(np.int32))
        for row, pair in enumerate(at.tolist()):
            weights = distinctive.data[distinctive.indptr[row] : distinctive.indptr[row + 1]]
            best = np.argsort(-weights, kind="stable")[:4]
            if columns := row_of(distinctive, row)[best[weights[best] > weights.max(initial=0) / 5]].tolist():
                named = _worth_naming(graph, features, columns)
                text = f"More strongly related to {_phrase(graph, features, named)} than the typical {typical}."
                found[pair] = Reason(text, features.evidence(graph, int(points[pair]), named))
    return found


def profile(
    graph: Snapshot, features: Features, induction: Induction, point: int, kind: int, top: int
) -> Profile | None:
    if not induction.sizes[kind]:
        return None
    level = induction.level(induction.parents[kind])
    located = level.space.locate(induction.asked[[point]])
    place = np.searchsorted(level.classes, kind)
    inner = level.inner
    outer = level.outer
    conf = level.conf(located, place)[0]
    figures = np.stack([conf, located[0], inner.mean[place], inner.scale[place], outer.mean[0], outer.scale[0]], axis=1)
    dimensions: dict[str, Dimension] = {}
    # A stored feature that nothing has any more may come from a source that was unloaded.
    is_held = np.diff(features.holders(graph.derive(Descriptions)).indptr) > 0
    for axis in np.argsort(-np.abs(conf), kind="stable").tolist():
        if legible := [c for c in level.space.labels[axis] if is_held[c] and features.is_legible(graph, c)]:
            label = _phrase(graph, features, _worth_naming(graph, features, legible[:4]))
            dimensions.setdefault(label, Dimension(label, *figures[axis].tolist()))
    return Profile(_name(graph, induction.parents[kind]), list(dimensions.values())[:top])


def _nearest_known(induction: Induction, points: Ids, classes: Ids) -> Ids:
    """The first class above each that its point is known to be in."""
    wider = induction.parents[classes]
    while (unknown := (wider != EVERYTHING) & (entries(induction.asked_members, points, wider) == 0)).any():
        wider[unknown] = induction.parents[wider[unknown]]
    return wider


def _worth_naming(graph: Snapshot, features: Features, columns: list[int]) -> list[int]:
    """The words, and of the rest one for each property, for as long as the phrase stays short."""
    named: dict[object, int] = {}
    for column in columns:
        about = column if features.kinds[column] in WORDS else features.keys[column].split(" ", 2)[1]
        if not named or len(_phrase(graph, features, [*named.values(), column])) <= _LONGEST_PHRASE:
            named.setdefault(about, column)
    return list(named.values())


def _phrase(graph: Snapshot, features: Features, columns: list[int]) -> str:
    words = dict.fromkeys(features.keys[c].split(" ", 2)[2] for c in columns if features.kinds[c] in WORDS)
    others = [features.name(graph, c) for c in columns if features.kinds[c] not in WORDS]
    return listing([f"'{', '.join(words)}'", *others] if words else others)


def _name(graph: Snapshot, concept: int) -> str:
    return "thing in the graph" if concept == EVERYTHING else graph.label(concept)
