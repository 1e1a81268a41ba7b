"""The guesses that a generation holds, as the store is handed them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kgcomplete.model.inference import Inference
from kgcomplete.model.terms import Triple
from kgcomplete.store.guesses import Guesses, Keys, key_of


@dataclass(frozen=True, slots=True)
class Consequence:
    triple: Triple
    reason: str


@dataclass(frozen=True, eq=False)
class Admitted:
    """The guesses that stand and what follows from them, most confident first."""

    guesses: Guesses
    owners: NDArray[np.int64]  # For each inference, the guess that it is or follows from.
    consequences: dict[int, Consequence]  # The inferences that only follow, by their place.

    def __len__(self) -> int:
        return len(self.owners)

    def __iter__(self) -> Iterator[Inference]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, place: int) -> Inference:
        guess = self.guesses[self.owners.item(place)]
        if consequence := self.consequences.get(place):
            return Inference(
                consequence.triple,
                guess.confidence,
                guess.task,
                guess.method,
                consequence.reason,
                guess.evidence,
                guess.run,
                follows_from=guess.triple,
            )
        return guess

    @cached_property
    def keys(self) -> Keys:
        """Equal only where the inferences are, also between generations."""
        keys = self.guesses.keys[self.owners]
        for place, consequence in self.consequences.items():
            keys[place] = key_of(keys.item(place), consequence.triple, consequence.reason)
        return keys
