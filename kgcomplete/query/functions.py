"""The `kgc:` functions of SPARQL."""

import logging
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from kgcomplete.model.concepts import Concept, Some, conjunction
from kgcomplete.model.view import View
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.query.probability import reasoner
from kgcomplete.store.generation import Generation

_DECIMAL = NamedNode(PREFIXES["xsd"] + "decimal")
#: The datatype of what kgc:and and kgc:some return: Manchester syntax, with full IRIs.
_CONCEPT = NamedNode(PREFIXES["kgc"] + "concept")


def functions(generation: Generation, view: View, lowest: float = 0) -> dict[NamedNode, Callable[..., Any]]:
    """For one query, in which `kgc:confidence` knows the guesses at `lowest` and over."""
    named: dict[str, Callable[..., Literal | None]] = {
        "confidence": partial(_confidence, generation, lowest),
        "and": _and,
        "some": _some,
        **{measure: partial(_share, generation, measure) for measure in ("probability", "lower", "upper")},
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


def _share(generation: Generation, measure: str, target: Any, given: Any) -> Literal | None:
    known, question = generation.derive(reasoner), (_concept(target), _concept(given))
    if any(known.unknown(*question)) or (estimate := known.estimate(*question)) is None:
        return None
    return Literal(estimate if measure == "probability" else getattr(known.theory.bounds(*question), measure))


def _and(*parts: Any) -> Literal:
    return Literal(str(conjunction(*map(_concept, parts))), datatype=_CONCEPT)


def _some(role: Any, filler: Any) -> Literal | None:
    return Literal(str(Some(str(role), _concept(filler))), datatype=_CONCEPT) if type(role) is NamedNode else None


def _concept(value: Any) -> Concept:
    return _parsed(value.value) if isinstance(value, Literal) and value.datatype == _CONCEPT else str(value)


@lru_cache(1024)
def _parsed(text: str) -> Concept:
    from kgcomplete.reading.concepts import parse_concept

    return parse_concept(text, str)
