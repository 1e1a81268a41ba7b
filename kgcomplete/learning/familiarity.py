"""Whether a thing without a class is like the things that have one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kgcomplete.methods.candidates import Candidates
from kgcomplete.model.priors import Doubles
from kgcomplete.model.triples import Floats

_SLACK = 3  # Open things may be this many times as often unfamiliar, as new and little-known ones are.
_RAREST = 0.03  # The share of open things taken to be stranger than any, since more can be loaded at any time.
_BENEFIT_OF_DOUBT = 5  # Open things added that are like the answered ones.
_KEPT = 500


@dataclass(frozen=True, eq=False)
class Familiarity:
    """If half of the open things are as strange as only a hundredth of the answered ones, most are of another sort."""

    answered: Floats  # Things × measures, each column sorted.
    open: Floats

    @classmethod
    def fit(cls, answered: Candidates, open: Candidates) -> Self:
        return cls(_by_thing(answered), _by_thing(open))

    def chance(self, measures: Floats) -> Doubles:
        """That a question about each thing has an answer among the known classes."""
        chance = np.ones(len(measures))
        for answered, open, measure in zip(self.answered.T, self.open.T, measures.T, strict=True):
            among_answered = (np.searchsorted(answered, measure, "right") + 0.1) / (len(answered) + 0.1)
            as_strange = np.searchsorted(open, measure, "right") + _BENEFIT_OF_DOUBT * among_answered
            among_open = as_strange / (len(open) + _BENEFIT_OF_DOUBT)
            chance *= np.minimum(1, _SLACK * among_answered / among_open.clip(min=_RAREST))
        return chance


def _by_thing(candidates: Candidates) -> Floats:
    measures = candidates.familiarity[np.unique(candidates.triples[:, 0], return_index=True)[1]]
    return np.sort(measures, axis=0)[:: 1 + len(measures) // _KEPT]
