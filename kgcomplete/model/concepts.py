"""EL concepts, and statements about what share of one is another."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import THING


@dataclass(frozen=True, slots=True)
class And:
    """Build one with `conjunction`, so that equal concepts compare equal."""

    parts: tuple["Concept", ...]

    def __str__(self) -> str:
        return manchester(self)


@dataclass(frozen=True, slots=True)
class Nominal:
    """The concept whose only member is one resource or literal. It occurs only as the filler of a `Some`."""

    individual: Term


@dataclass(frozen=True, slots=True)
class Some:
    """An existential restriction: the things with a value of `role` that is in `filler`."""

    role: Term
    filler: "Concept"

    def __str__(self) -> str:
        return manchester(self)


#: `str` of a concept is its Manchester syntax, with full IRIs.
Concept: TypeAlias = Term | And | Some | Nominal


def manchester(concept: Concept, name: Callable[[Term], str] = str) -> str:
    """The concept in Manchester syntax, with each term as `name` writes it."""
    match concept:
        case And(parts):
            return " and ".join(manchester(part, name) for part in parts)
        case Some(role, Nominal(individual)):
            return f"{name(role)} value {name(individual)}"
        case Some(role, str(filler)):
            return f"{name(role)} some {name(filler)}"
        case Some(role, filler):
            return f"{name(role)} some ({manchester(filler, name)})"
        case Nominal(individual):
            return f"{{{name(individual)}}}"
    return name(concept)


def has_value(role: Term, value: Term) -> Some:
    """`r value a` is short for `r some {a}`, so all that holds of existentials holds of it."""
    return Some(role, Nominal(value))


def conjuncts(concept: Concept) -> tuple[Concept, ...]:
    if isinstance(concept, And):
        return concept.parts
    return () if concept == THING else (concept,)


def conjunction(*concepts: Concept) -> Concept:
    parts = sorted({part for concept in concepts for part in conjuncts(concept)}, key=str)
    if len(parts) > 1:
        return And(tuple(parts))
    return parts[0] if parts else THING


@dataclass(frozen=True, slots=True)
class Conditional:
    """Between `lower` and `upper` of the members of `given` are in `target`. `str` gives a line of a .sel file."""

    target: Concept
    given: Concept
    lower: float
    upper: float

    def __str__(self) -> str:
        return self.written(str)

    def written(self, name: Callable[[Term], str]) -> str:
        share = self.lower if self.lower == self.upper else f"{self.lower}, {self.upper}"
        return f"({manchester(self.target, name)} | {manchester(self.given, name)})[{share}]"


def conditionals_from_json(text: str | bytes) -> list[Conditional]:
    """Reads back a JSON list of conditionals, each as `dataclasses.asdict` gave it."""

    def build(fields: dict[str, Any]) -> Concept | Conditional:
        if "parts" in fields:
            return And(tuple(fields["parts"]))
        if "role" in fields:
            return Some(**fields)
        if "individual" in fields:
            return Nominal(**fields)
        return Conditional(**fields)

    conditionals: list[Conditional] = json.loads(text, object_hook=build)
    return conditionals
