"""Whether the boxes learned anything about a question. They have a volume for every concept, even an unheard-of one."""

from functools import lru_cache

from kgcomplete.model.concepts import Concept, Nominal, Some
from kgcomplete.statistical.bounds import TBox
from kgcomplete.statistical.boxes import Boxes
from kgcomplete.statistical.counting import Population
from kgcomplete.statistical.logic import CACHED, Basics, basics_of

_FEWEST_TO_GENERALISE = 10  # The members from which a concept can speak for those below it.
#: Data that boxes were fitted to: a connected group of stated shares, named by its concepts, or the instances.
_INSTANCES: Basics = frozenset()


class Support:
    def __init__(self, boxes: Boxes, population: Population, tbox: TBox) -> None:
        self._boxes = boxes
        self._population = population
        self._tbox = tbox
        self._data_above = lru_cache(CACHED)(self._find_data_above)

    def covers(self, target: Concept, given: Concept) -> bool:
        """Each part of the condition was fitted, and each part of the target to some of the same data.

        A condition may be known only through what it implies. That says nothing of a target's size.
        """
        conditions = [self._data_above(basic) for basic in basics_of(given)]
        if not all(conditions):
            return False
        for basic in basics_of(target):
            if self._boxes.logic.entails(basics_of(given), basic):
                continue
            data = self._data_above(basic)
            if not (data and self._has_size(basic)):
                return False
            if conditions and data.isdisjoint(frozenset().union(*conditions)):
                return False
        return True

    def _has_size(self, basic: Concept) -> bool:
        if len(self._population.members(basic)) or basic in self._tbox.uncertain_concepts:
            return True
        if isinstance(basic, Some) and not isinstance(basic.filler, Nominal):
            return all(map(self._has_size, basics_of(basic.filler)))
        return False

    def _find_data_above(self, basic: Concept) -> frozenset[Basics]:
        """The data about a concept and what it implies. An existential also draws on the others of its role."""
        related = set(self._boxes.logic.closure(basics_of(basic)))
        if isinstance(basic, Some):
            related.update(self._boxes.existentials_by_role.get(basic.role, ()))
        data = set[Basics]()
        for concept in related & self._boxes.rows.keys():
            fewest = 1 if concept == basic else _FEWEST_TO_GENERALISE
            if len(self._population.members(concept)) >= fewest:
                data.add(_INSTANCES)
            if concept in self._tbox.uncertain_concepts:
                data |= self._tbox.components(basics_of(concept))
        return frozenset(data)
