"""Reads rules in the notation of `owl.rules`, and restates them in the ids of one graph."""

import re
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from typing import NamedTuple, TypeAlias

from kgcomplete.deduction.facts import FREE, SHADOW, Ids, Pattern, Universe
from kgcomplete.model.triples import ANY

Words: TypeAlias = tuple[str, ...]  # A triple pattern or a test, as written.

LONGEST_KEY = 8  # Properties in an owl:hasKey. Each length has a rule of its own.


class Variable(NamedTuple):
    column: int
    name: str
    offset: int  # What the id in the column exceeds the variable by: nothing, unless it is a shadow.


@dataclass(frozen=True, slots=True, eq=False)
class Atom:
    """A premise or a conclusion."""

    pattern: Pattern
    variables: tuple[Variable, ...]
    names: frozenset[str]  # Of the variables.

    def fill(self, rows: dict[str, Ids]) -> list[Ids | int]:
        """The subject, predicate and object for these values of the variables."""
        columns: list[Ids | int] = list(self.pattern[:3])
        for column, name, offset in self.variables:
            columns[column] = rows[name] + offset if offset else rows[name]
        return columns


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    name: str
    meaning: str
    premises: tuple[Atom, ...]
    tests: tuple[Words, ...]  # Each is the name of a test, and then of its variables.
    conclusions: tuple[Atom, ...]  # Empty for a rule that finds clashes.
    shortcut: bool  # Whether its conclusions are shortcuts.
    predicates: frozenset[int]  # Those that its premises name.


class _WrittenRule(NamedTuple):
    name: str
    meaning: str
    premises: list[Words]
    tests: list[Words]
    conclusions: list[Words]
    shortcut: bool


@cache
def built_in_rules() -> str:
    owl, skos = (files(__package__).joinpath(name).read_text(encoding="utf-8") for name in ("owl.rules", "skos.rules"))
    return owl + "".join(map(_key_rule, range(1, LONGEST_KEY + 1))) + skos


def _key_rule(length: int) -> str:
    shared = (f"?x ?p{i} ?v{i}, ?y ?p{i} ?v{i}, ?key :key{i}of{length} ?p{i}" for i in range(length))
    return f"""[prp-key] members of a class that agree on its key are the same
    ?x a ?c, ?y a ?c, ?key :identifies ?c, {", ".join(shared)}, distinct(?x ?y) -> ?x owl:sameAs ?y\n"""


@cache
def _parse(text: str) -> list[_WrittenRule]:
    rules = []
    blocks = re.findall(r"^\[(\S+)\] (.*)\n((?:    .*\n)+)", text, re.MULTILINE)
    for name, meaning, lines in blocks:
        body, arrow, head = re.split("([-=]>)", lines)
        premises = [tuple(part.split()) for part in body.split(",") if "(" not in part]
        tests = [tuple(re.findall(r"[\w?]+", part)) for part in body.split(",") if "(" in part]
        conclusions = [tuple(part.split()) for part in head.split(",") if part.strip() != "false"]
        rules.append(_WrittenRule(name, meaning, premises, tests, conclusions, shortcut=arrow == "=>"))
    return rules


def compile_rules(text: str, universe: Universe) -> list[Rule]:
    """The rules that can apply: one that needs a term which the graph lacks is left out."""
    atom = cache(partial(_atom, universe=universe))  # Rules share their atoms, and so the facts selected for them.
    rules = []
    for name, meaning, body, tests, head, shortcut in _parse(text):
        premises = tuple(map(atom, body))
        conclusions = tuple(map(atom, head))
        if not any(ANY in each.pattern for each in premises + conclusions):
            predicates = frozenset(premise.pattern.predicate for premise in premises) - {FREE, SHADOW}
            rules.append(Rule(name, meaning, premises, tuple(tests), conclusions, shortcut, predicates))
    return rules


def _atom(words: Words, universe: Universe) -> Atom:
    places, variables = [], []
    for column, word in enumerate(word.lstrip("!") for word in words):
        if not word.startswith("?"):
            places.append(universe.id(word))
        elif word.endswith("'"):
            places.append(SHADOW)
            variables.append(Variable(column, word.rstrip("'"), offset=universe.size))
        else:
            places.append(FREE)
            variables.append(Variable(column, word, offset=0))
    subject, predicate, value = places
    pattern = Pattern(subject, predicate, value, skips_shortcuts=words[0].startswith("!"))
    return Atom(pattern, tuple(variables), frozenset(variable.name for variable in variables))
