"""The two box models as they answer questions. Each is an ensemble, and gives one share for each fitted model."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kgcomplete.model.concepts import And, Concept, Conditional, Nominal, Some, conjunction
from kgcomplete.model.inference import Arrays
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import NOTHING, THING
from kgcomplete.reading.concepts import parse_concept
from kgcomplete.statistical.counting import Population, objects_of
from kgcomplete.statistical.logic import CACHED, Axioms, Basics, Logic, basics_of

Array: TypeAlias = NDArray[np.floating[Any]]

#: A side is a softplus of this width, so that boxes that do not meet still pull at each other in training.
SOFTNESS = 0.002


def pack(concepts: Sequence[Concept]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(map(str, concepts)).encode(), np.uint8)


def _rows(packed: NDArray[np.uint8]) -> dict[Concept, int]:
    return {parse_concept(line, str): row for row, line in enumerate(packed.tobytes().decode().split("\n"))}


class Boxes(ABC):
    def __init__(self, arrays: Arrays, axioms: Axioms, stated: Sequence[Conditional], population: Population) -> None:
        self._arrays = arrays
        self.rows = _rows(arrays["concepts"])  # Of the concepts that were fitted.
        self.logic = Logic(axioms, stated, self.rows)
        self._prior = lru_cache(CACHED)(population.share_of_parents)  # For those that were not.
        self._log_volumes = lru_cache(4096)(self._measure)

    def shares(self, target: Concept, given: Concept) -> list[float]:
        """vol(D ∩ C) / vol(C) in each fitted model, in ascending order."""
        if (share := self.logic.certain_share(target, given)) is not None:
            return [share]
        ratios = self._log_volumes(basics_of(target, given)) - self._log_volumes(basics_of(given))
        return sorted(np.exp(np.minimum(ratios, 0)).tolist())

    @cached_property
    def existentials_by_role(self) -> dict[Term, list[Some]]:
        """The fitted `r some C`, without the `r value a`."""
        found = defaultdict(list)
        for concept in self.rows:
            if isinstance(concept, Some) and not isinstance(concept.filler, Nominal):
                found[concept.role].append(concept)
        return found

    @abstractmethod
    def _measure(self, basics: Basics) -> Array:
        """The log of a concept's volume. Shape (models,)."""


class Cubes(Boxes):
    """A concept is a union of boxes, one in each of many weighted unit cubes.

    Each basic concept has an axis of its own, and in each cube a side along it. A concept's box is short along the
    axes of all that it implies, so it lies inside their boxes, and its volume is the product of those sides.
    `sides` holds their logs, in the shape (concepts, models, cubes). The row of owl:Thing holds the weights.
    """

    def _measure(self, basics: Basics) -> Array:
        return _log_sum(self._boxes(basics) + self._arrays["sides"][self.rows[THING]])

    def _boxes(self, basics: Basics) -> Array:
        """The log of the volume in each cube. Shape (models, cubes)."""
        volumes = self._by_closure(basics)
        unseen = sorted((basic for basic in basics if isinstance(basic, Some) and basic not in self.rows), key=str)
        for some in unseen:
            if self.logic.entails(basics - {some}, some):
                basics -= {some}
            elif isinstance(some.filler, Nominal):
                volumes += np.log(self._prior(some))
            else:
                volumes += np.minimum(0, self._role_map(some) - self._by_closure(frozenset([some])))
        return volumes

    def _by_closure(self, basics: Basics) -> Array:
        """The log of the product of the sides of all that is implied. An unseen class has its prior in every cube."""
        closure = self.logic.closure(basics)
        rows = sorted(self.rows[basic] for basic in closure if basic in self.rows)
        priors = sorted(self._prior(name) for name in closure if name not in self.rows and isinstance(name, str))
        volumes: Array = self._arrays["sides"][rows].sum(axis=0, dtype=float) + np.log(priors).sum()
        return volumes

    def _role_map(self, some: Some) -> Array:
        """The boxes of `r some C`, from those of C and of the fitted `r some F`.

        A successor that is in F is in C with the chance P(C | F), taken among the objects of r where those have a box.
        Each cube takes the greatest vol(r some F) · P(C | F). The fitted ones that `r some C` implies count as one F.
        """
        objects = basics_of(objects_of(some.role)).intersection(self.rows)
        filler = basics_of(some.filler)
        fitted = self.existentials_by_role.get(some.role, [])
        closure = self.logic.closure(frozenset([some]))

        def successors(existentials: list[Some]) -> Basics:
            return basics_of(*(existential.filler for existential in existentials)) | objects

        def by_way_of(existentials: list[Some]) -> Array:
            within = successors(existentials)
            share = self._log_volumes(within | filler) - self._log_volumes(within)
            return self._by_closure(frozenset(existentials)) + share[:, None]

        volumes = [by_way_of([other for other in fitted if other in closure])]
        for other in fitted:
            if other not in closure and not self.logic.is_empty(successors([other]) | filler):
                volumes.append(by_way_of([other]))
        greatest: Array = np.max(volumes, axis=0)
        return greatest


def _log_sum(logs: Array) -> Array:
    top = logs.max(axis=-1)
    total: Array = top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))
    return total


class BoxSel(Boxes):
    """One box a concept in the unit cube, and one affine map a role (Zhu et al. 2023, section 2).

    `corners` has the shape (concepts, 2, models, dimensions). `maps` has a positive scale and a shift in their place,
    for each of `roles`. Besides the names, each complex concept seen in training has a box: its normal form's.
    """

    def _measure(self, basics: Basics) -> Array:
        lower, upper = self._box(conjunction(*basics))
        volumes: Array = np.log(SOFTNESS * np.logaddexp(0, (upper - lower) / SOFTNESS) + 1e-30).sum(axis=-1)
        return volumes

    def _box(self, concept: Concept) -> Array:
        corners: Array = self._arrays["corners"]
        if isinstance(concept, And):
            parts = np.array([self._box(part) for part in concept.parts])
            return np.array([parts[:, 0].max(axis=0), parts[:, 1].min(axis=0)])
        if concept in self.rows:
            return np.asarray(corners[self.rows[concept]], float)
        if isinstance(concept, Some) and not isinstance(concept.filler, Nominal):
            scale, shift = self._arrays["maps"][self._roles[concept.role]] if concept.role in self._roles else (1, 0)
            return np.asarray(self._box(concept.filler) * scale + shift).clip(0, 1)
        above = self.logic.closure(basics_of(concept)) - {NOTHING}
        lower, upper = self._box(conjunction(*(basic for basic in above if basic in self.rows)))
        return np.array([lower, lower + (upper - lower) * self._prior(concept) ** (1 / lower.shape[-1])])

    @cached_property
    def _roles(self) -> dict[Concept, int]:
        return _rows(self._arrays["roles"])


def load_boxes(arrays: Arrays, axioms: Axioms, stated: Sequence[Conditional], population: Population) -> Boxes:
    model = Cubes if "sides" in arrays else BoxSel
    return model(arrays, axioms, stated, population)
