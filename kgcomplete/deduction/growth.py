"""Which rule concludes the most, so that a refusal can name the property or value at fault."""

from collections import Counter

import numpy as np

from kgcomplete.deduction.facts import Universe
from kgcomplete.deduction.join import Rows, length
from kgcomplete.deduction.rules import Rule
from kgcomplete.model.errors import LimitError
from kgcomplete.model.wording import listing

_SAMPLE = 200
_MANY_MERGES = 1000


class Growth:
    def __init__(self, universe: Universe) -> None:
        self._universe = universe
        self._uses = Counter[Rule]()
        self._largest: dict[Rule, tuple[int, Rows]] = {}  # The size of its largest batch of rows, and a sample.

    def count(self, rule: Rule, rows: Rows) -> None:
        size = length(rows)
        self._uses[rule] += size
        size_to_beat = self._largest[rule][0] if rule in self._largest else _SAMPLE
        if size > size_to_beat:
            self._largest[rule] = size, {name: ids[:: size // _SAMPLE].copy() for name, ids in rows.items()}

    def _busiest(self) -> Rule:
        """The rules of equality only spread what another has merged, so that one is to blame."""
        ranked = [rule for rule, _ in self._uses.most_common()]
        if not ranked[0].name.startswith("eq-"):
            return ranked[0]
        merging = (rule for rule in ranked if merges(rule, self._universe) and self._uses[rule] > _MANY_MERGES)
        return next(merging, ranked[0])

    def _constants(self, rule: Rule) -> list[int]:
        """The terms that most uses of a rule have in common."""
        _, sample = self._largest.get(rule, (0, {}))
        found = []
        for name in sorted(sample):
            ids, counts = np.unique(sample[name], return_counts=True)
            if 2 * counts.max() > counts.sum() and ids[counts.argmax()] < self._universe.size:
                found.append(int(ids[counts.argmax()]))
        return found

    def refusal(self, most: int) -> "TooManyFactsError":
        message = f"More than {most:,} facts would follow from the sources"
        if self._uses:
            rule = self._busiest()
            message += f", most of them because {rule.meaning}"
            if terms := self._constants(rule):
                message += f", here for {listing(self._universe.terms[id][:200] for id in terms)}"
        return TooManyFactsError(f"{message}. Correct the data, or drop that axiom.")


class TooManyFactsError(LimitError):
    """What follows would not fit in memory."""


def merges(rule: Rule, universe: Universe) -> bool:
    """Whether it finds two names to be of one thing, other than by equality itself."""
    return rule.conclusions[0].pattern.predicate == universe.same_as and not rule.name.startswith("eq-")
