"""The `kgc:` functions of SPARQL."""

import logging
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from kgcomplete.model.concepts import Concept, Some, conjunction, has_value
from kgcomplete.model.view import View
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.query.probability import reasoner, world_of
from kgcomplete.store.generation import Generation

_DECIMAL = NamedNode(PREFIXES["xsd"] + "decimal")
#: The datatype of what kgc:and, kgc:some and kgc:value return: Manchester syntax, with full IRIs.
_CONCEPT = NamedNode(PREFIXES["kgc"] + "concept")


def functions(generation: Generation, view: View, lowest: float) -> dict[NamedNode, Callable[..., Any]]:
    """For one query, in which `kgc:confidence` knows the guesses at `lowest` and over."""
    named: dict[str, Callable[..., Literal | None]] = {
        "confidence": partial(_confidence, generation, lowest),
        "doubt": partial(_doubt, generation),
        "and": _and,
        "some": _some,
        "value": _value,
        "probability": partial(_probability, generation, view),
        "lower": partial(_bound, generation, "lower"),
        "upper": partial(_bound, generation, "upper"),
    }
    failed: set[str] = set()

    def call(name: str, *terms: object) -> Literal | None:
        try:
            return named[name](*terms)
        except Exception as error:  # Oxigraph would leave the value unbound without a word.
            if name not in failed:
                logging.getLogger("kgcomplete").warning("kgc:%s failed, and its value is unbound: %s", name, error)
            failed.add(name)
            return None

    return {NamedNode(PREFIXES["kgc"] + name): partial(call, name) for name in named}


def _confidence(generation: Generation, lowest: float, subject: Any, predicate: Any, value: Any) -> Literal | None:
    if not isinstance(subject, NamedNode | BlankNode) or not isinstance(predicate, NamedNode):
        return None
    if Quad(subject, predicate, value) in generation.database:
        return Literal("1", datatype=_DECIMAL)
    guess = generation.inferences.get((str(subject), str(predicate), str(value)))
    return Literal(f"{guess.confidence:g}", datatype=_DECIMAL) if guess and guess.confidence >= lowest else None


def _doubt(generation: Generation, subject: Any, predicate: Any, value: Any) -> Literal | None:
    from kgcomplete.publishing.doubts import Doubts  # It needs NumPy, which other queries do without.

    chance = generation.derive(Doubts.of).chance((str(subject), str(predicate), str(value)))
    return None if chance is None else Literal(f"{chance:g}", datatype=_DECIMAL)


def _probability(generation: Generation, view: View, target: Any, given: Any) -> Literal | None:
    if not (question := _question(generation, target, given)):
        return None
    share = generation.derive(reasoner).estimate(*question, world_of(generation, view)).share
    return None if share is None else Literal(share)


def _bound(generation: Generation, side: str, target: Any, given: Any) -> Literal | None:
    if not (question := _question(generation, target, given)):
        return None
    bounds = generation.derive(reasoner).tbox.bounds(*question)
    return None if bounds.empty else Literal(getattr(bounds, side))


def _question(generation: Generation, target: Any, given: Any) -> tuple[Concept, Concept] | None:
    """None if it has an unknown name."""
    from kgcomplete.query.concepts import signature

    question = _concept(target), _concept(given)
    return None if any(generation.derive(signature).unknown(*question)) else question


def _and(*parts: Any) -> Literal:
    return Literal(str(conjunction(*map(_concept, parts))), datatype=_CONCEPT)


def _some(role: Any, filler: Any) -> Literal | None:
    if not isinstance(role, NamedNode):
        return None
    return Literal(str(Some(str(role), _concept(filler))), datatype=_CONCEPT)


def _value(role: Any, value: Any) -> Literal | None:
    if not isinstance(role, NamedNode) or not isinstance(value, NamedNode | BlankNode | Literal):
        return None
    return Literal(str(has_value(str(role), str(value))), datatype=_CONCEPT)


def _concept(value: Any) -> Concept:
    return _parsed(value.value) if isinstance(value, Literal) and value.datatype == _CONCEPT else str(value)


@lru_cache(1024)
def _parsed(text: str) -> Concept:
    from kgcomplete.reading.concepts import parse_concept

    return parse_concept(text, str)
