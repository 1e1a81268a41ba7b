"""All that a theory held, in a form that a store can keep, and from which that of a larger graph can go on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kgcomplete.deduction.facts import Keys, Table, Universe, contains, facts_of, is_step, to_keys
from kgcomplete.model.inference import Arrays
from kgcomplete.model.triples import ANY, Terms


@dataclass(frozen=True)
class Checkpoint:
    terms: Terms
    arrays: Arrays

    @classmethod
    def of(cls, universe: Universe, rule_count: int, given: Keys, concluded: Keys) -> Self:
        arrays: Arrays = {
            "predicates": universe.predicates,
            "private": np.array(universe.private_words, str),
            "rule_count": np.array(rule_count),
            "given": given,
            "concluded": concluded,
        }
        return cls(universe.terms, arrays)

    def settled(self, universe: Universe, rule_count: int, given: Keys) -> Keys:
        """Its keys in another universe, sorted, where these facts are given. Empty unless they all still hold.

        They do if all that was given still is. A rule that only now has its terms could also apply to old facts alone.
        """
        new_ids = universe.terms.ids(self.terms.names).astype(np.int64)
        if rule_count != self.arrays["rule_count"] or (new_ids == ANY).any() or not len(given):
            return given[:0]
        private = np.array([universe.id(word) for word in self.arrays["private"].tolist()], np.int64)
        new_ids = np.concatenate([new_ids, new_ids + universe.size, private])
        old = Universe(self.terms)
        old.predicates = self.arrays["predicates"]

        def renumbered(keys: Keys) -> Keys:
            facts = universe.pack(*(new_ids[column] for column in old.unpack(facts_of(keys))))
            return to_keys(facts, shortcut=True) | is_step(keys)

        was_given = renumbered(self.arrays["given"])
        if not contains([Table(to_keys(np.sort(given)), universe)], facts_of(was_given)).all():
            return given[:0]
        return np.sort(np.concatenate([was_given, renumbered(self.arrays["concluded"])]))
