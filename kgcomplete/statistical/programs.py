"""Linear programs over atoms: the ways to be inside or outside each of a few basic concepts.

A population is a mass x ≥ 0 on each atom, and (D | C)[l, u] says l·x(C) ≤ x(C and D) ≤ u·x(C). These constraints
survive scaling, so fixing x(C) = 1 makes the share linear (the Charnes–Cooper transformation).
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import compress
from typing import TypeAlias

import highspy
import numpy as np
from numpy.typing import NDArray

from kgcomplete.model.concepts import Concept, Conditional
from kgcomplete.model.vocabulary import NOTHING
from kgcomplete.statistical.logic import Basics, as_implication, basics_of, is_certain

Matrix: TypeAlias = NDArray[np.float64]

#: The furthest that shares are widened: what rounding to whole percentages can lose.
TOLERANCE = 0.005
#: Shares with six decimals or more are always widened by this. The solver cannot tell whether they agree.
FINEST = 5e-7
_MAX_CELLS = 2**17  # Atoms × conditionals: what is solved in some tens of milliseconds.
MAX_BASICS = 62  # An atom is the bits of an int64, one of which is owl:Nothing.
_STATUS = highspy.HighsModelStatus
_OPTIONS: dict[str, bool | str | float] = {
    "output_flag": False,
    "presolve": "off",
    "dual_feasibility_tolerance": 1e-9,  # Masses can be in the millions, and multiply this error.
    "simplex_iteration_limit": 20_000,  # A bound that is not found stays at 0 or 1.
}


class TooLargeError(Exception):
    """There are more atoms than allowed."""


class Program:
    """The populations that satisfy some conditionals. Shares of 0 and 1 remove atoms, and the others are rows."""

    def __init__(self, basics: Sequence[Concept], conditionals: Sequence[Conditional]) -> None:
        self.basics = basics
        self.conditionals = conditionals
        self.uncertain = [c for c in conditionals if not is_certain(c)]
        self._bits = {basic: 1 << i for i, basic in enumerate(basics)} | {NOTHING: 1 << MAX_BASICS}
        self._atoms = self._possible_atoms()
        self._given = self._inside(c.given for c in self.uncertain)
        self._both = self._given * self._inside(c.target for c in self.uncertain)
        possible = compress(self.uncertain, self._given.sum(axis=1) > 0)
        self.conditions = list(dict.fromkeys(c.given for c in possible))

    def _possible_atoms(self) -> NDArray[np.int64]:
        """Concepts are added one by one, and each rule removes atoms as soon as all its concepts are there."""
        rules_by_step: list[list[tuple[int, int]]] = [[] for _ in range(len(self.basics) + 1)]
        for rule in filter(is_certain, self.conditionals):
            body, head = map(self._mask, as_implication(rule))
            step = ((body | head) & ~self._bits[NOTHING]).bit_length()
            rules_by_step[step].append((body, head))
        atoms = np.zeros(1, np.int64)
        for step, rules in enumerate(rules_by_step):
            if step:
                atoms = np.concatenate([atoms, atoms | self._bits[self.basics[step - 1]]])
            bodies, heads = np.hsplit(np.array(rules, np.int64).reshape(-1, 2), 2)
            violated = (atoms & bodies == bodies) & (atoms & heads != heads)
            atoms = atoms[~violated.any(axis=0)]
            if len(atoms) * max(len(self.uncertain), 32) > _MAX_CELLS:
                raise TooLargeError
        return atoms

    def _mask(self, basics: Basics) -> int:
        return sum(self._bits[basic] for basic in basics)

    def _inside(self, concepts: Iterable[Concept]) -> Matrix:
        """Shape (concepts, atoms)."""
        masks = np.array([self._mask(basics_of(concept)) for concept in concepts], np.int64)[:, None]
        return np.asarray(self._atoms & masks == masks, float)

    @cached_property
    def tolerance(self) -> float | None:
        """The widening that lets every condition have members: none, half the last decimal, or `TOLERANCE`.

        The least that would do is not used, since it leaves one population, and bounds that are falsely tight.
        """
        shares = (Decimal(str(share)) for c in self.uncertain for share in (c.lower, c.upper))
        decimals = max((-int(share.as_tuple().exponent) for share in shares), default=0)
        if decimals >= 6:
            steps = [FINEST, TOLERANCE]
        elif decimals > 2:
            steps = [0.0, 5 / 10 ** (decimals + 1), TOLERANCE]
        else:
            steps = [0.0, TOLERANCE]
        return next((step for step in steps if self.allows(self.conditions, step)), None)

    def allows(self, concepts: Sequence[Concept], tolerance: float) -> bool:
        """Whether all these concepts can have members."""
        inside = self._inside(concepts)
        if not inside.any(axis=1).all():
            return False
        solver = self._solver(tolerance, inside, np.inf)
        solver.run()
        return solver.getModelStatus() != _STATUS.kInfeasible

    def limits(self, target: Concept, given: Concept, tolerance: float) -> tuple[float, float] | None:
        """The least and the greatest share, or None if `given` must be empty."""
        base, inside = self._inside([given, target])
        if not base.any():
            return None
        solver = self._solver(tolerance, base[None], 1)
        limits = []
        for sign, share in ((1, 0.0), (-1, 1.0)):
            solver.changeColsCost(len(base), np.arange(len(base), dtype=np.int32), sign * base * inside)
            solver.run()
            if solver.getModelStatus() == _STATUS.kInfeasible:
                return None
            if solver.getModelStatus() == _STATUS.kOptimal:
                share = sign * solver.getObjectiveValue()
            limits.append(min(max(0.0, round(share, 12)), 1.0))
        return min(limits), max(limits)

    def _solver(self, tolerance: float, occupied: Matrix, most: float) -> highspy.Highs:
        """Each row of `occupied` has a mass from 1 to `most`."""
        lower = np.array([c.lower - tolerance for c in self.uncertain])
        upper = np.array([c.upper + tolerance for c in self.uncertain])
        is_equation = lower == upper  # Then one row says both.
        has_floor = lower > 0
        has_ceiling = (upper < 1) & ~is_equation
        above_floor = (self._both - lower[:, None] * self._given)[has_floor]
        below_ceiling = (upper[:, None] * self._given - self._both)[has_ceiling]
        rows = np.concatenate([above_floor, below_ceiling, occupied])
        least_sums = np.repeat([0.0, 1.0], [len(rows) - len(occupied), len(occupied)])
        most_sums = np.concatenate(
            [
                np.where(is_equation, 0, np.inf)[has_floor],
                np.full(len(below_ceiling), np.inf),
                np.full(len(occupied), most),
            ]
        )
        solver = highspy.Highs()
        for option, value in _OPTIONS.items():
            solver.setOptionValue(option, value)
        solver.addVars(len(self._atoms), np.zeros(len(self._atoms)), np.full(len(self._atoms), np.inf))
        row, column = rows.nonzero()
        starts = np.searchsorted(row, np.arange(len(rows)))
        solver.addRows(len(rows), least_sums, most_sums, len(row), starts, column, rows[row, column])
        return solver
