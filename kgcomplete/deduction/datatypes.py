"""What rules may ask about their variables, which is mostly about the values of literals."""

from collections.abc import Callable
from functools import partial

import numpy as np

from kgcomplete.deduction.facts import Ids, Universe
from kgcomplete.deduction.join import Tests
from kgcomplete.model import literals
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import Mask

_NOT_LOOKED_UP, _NO_VALUE = -2, -1


def tests_for(universe: Universe) -> Tests:
    is_datatype = np.zeros(universe.count + 1, bool)
    is_datatype[universe.terms.ids(literals.DATATYPES)] = True
    values = _Values(universe)
    return {
        "distinct": np.not_equal,
        "valued": values.known,
        "resource": lambda ids: ~universe.is_literal(ids),
        "datatype": is_datatype.__getitem__,
        "malformed": partial(_malformed, universe),
        "inside": partial(_one_by_one, universe, lambda value, datatype: literals.belongs(value, datatype) is True),
        "outside": partial(_one_by_one, universe, lambda value, datatype: literals.belongs(value, datatype) is False),
        "equal": values.equal,
        "unequal": values.unequal,
    }


def _one_by_one(universe: Universe, test: Callable[..., bool], *columns: Ids) -> Mask:
    """Asks once about each distinct row that begins with a literal."""
    answers = universe.is_literal(columns[0]) & (columns[-1] < universe.size)
    rows = list(zip(*(column[answers].tolist() for column in columns), strict=True))
    names: list[Term] = universe.terms.names
    known = {row: test(*(names[id] for id in row)) for row in set(rows)}
    answers[answers] = [known[row] for row in rows]
    return answers


def _malformed(universe: Universe, ids: Ids) -> Mask:
    """Only a literal with a datatype can be, and in most graphs few have one."""
    names = universe.terms.names
    present = np.flatnonzero(np.bincount(ids[universe.is_literal(ids)])).tolist()
    return np.isin(ids, [id for id in present if names[id][-1] == ">" and literals.is_malformed(names[id])])


class _Values:
    """Numbers the values of literals as they are asked about, so that pairs are compared in bulk."""

    def __init__(self, universe: Universe) -> None:
        self._universe = universe
        self._numbers: dict[literals.Value, int] = {}
        self._by_id = np.full(universe.count, _NO_VALUE, np.int32)
        self._by_id[universe.terms.resources : universe.size] = _NOT_LOOKED_UP

    def known(self, ids: Ids) -> Mask:
        known: Mask = self._of(ids) != _NO_VALUE
        return known

    def equal(self, first: Ids, second: Ids) -> Mask:
        ours, theirs = self._of(first), self._of(second)
        same_term = (first == second) & self._universe.is_literal(first)
        equal: Mask = same_term | ((ours == theirs) & (ours != _NO_VALUE))
        return equal

    def unequal(self, first: Ids, second: Ids) -> Mask:
        ours, theirs = self._of(first), self._of(second)
        unequal: Mask = (ours != theirs) & (ours != _NO_VALUE) & (theirs != _NO_VALUE)
        return unequal

    def _of(self, ids: Ids) -> Ids:
        for id in np.unique(ids[self._by_id[ids] == _NOT_LOOKED_UP]).tolist():
            value = literals.value_of(self._universe.terms[id])
            if value is None or value is literals.MALFORMED:
                self._by_id[id] = _NO_VALUE
            else:
                self._by_id[id] = self._numbers.setdefault(value, id)
        numbers: Ids = self._by_id[ids].astype(np.int64)
        return numbers
