"""The values of literals, for the datatypes of OWL 2 RL. Nothing is concluded from any other datatype."""

import re
from collections.abc import Hashable
from datetime import datetime
from decimal import Decimal
from math import inf
from typing import NamedTuple

import numpy as np

from kgcomplete.model.terms import Term, datatype_of, language_of, text_of
from kgcomplete.model.vocabulary import term


class Value(NamedTuple):
    space: str  # Values of different spaces are never equal.
    value: Hashable


MALFORMED = Value("malformed", None)

_INTEGERS = {
    "integer": (-inf, inf),
    "nonNegativeInteger": (0, inf),
    "positiveInteger": (1, inf),
    "nonPositiveInteger": (-inf, 0),
    "negativeInteger": (-inf, -1),
    **{name: (-(2**n), 2**n - 1) for name, n in {"long": 63, "int": 31, "short": 15, "byte": 7}.items()},
    **{f"unsigned{name}": (0, 2**n - 1) for name, n in {"Long": 64, "Int": 32, "Short": 16, "Byte": 8}.items()},
}
_DECIMAL = r"[+-]?(\d+\.?\d*|\.\d+)"
_FLOAT = rf"{_DECIMAL}([eE][+-]?\d+)?|[+-]?INF|NaN"
_TIME = r"-?\d{4,}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)"
#: Each datatype's space of values, and how they are written.
_DATATYPES = {
    **dict.fromkeys(_INTEGERS, ("number", r"[+-]?\d+")),
    **dict.fromkeys(("string", "normalizedString", "token", "language", "Name", "NCName", "NMTOKEN"), ("text", ".*")),
    "decimal": ("number", _DECIMAL),
    "float": ("float", _FLOAT),
    "double": ("double", _FLOAT),
    "boolean": ("boolean", "true|false|1|0"),
    "dateTime": ("time", _TIME + "?"),
    "dateTimeStamp": ("time", _TIME),
    "anyURI": ("anyURI", ".*"),
    "hexBinary": ("hexBinary", "([0-9a-fA-F]{2})*"),
    "base64Binary": ("base64Binary", r"[A-Za-z0-9+/=\s]*"),
}
_NAMES = {term(f"xsd:{name}"): name for name in _DATATYPES}
_LITERAL = term("rdfs:Literal")
DATATYPES = {*_NAMES, _LITERAL}


def value_of(literal: Term) -> Value | None:
    """None where the value is not known."""
    if literal[0] != '"':
        return None
    text, datatype = text_of(literal), datatype_of(literal)
    if datatype is None:
        return Value(f"text@{language_of(literal).lower()}".rstrip("@"), text)
    if datatype not in _NAMES:
        return None
    space, form = _DATATYPES[_NAMES[datatype]]
    text = text if space == "text" else text.strip()
    if not re.fullmatch(form, text, re.DOTALL | re.ASCII):
        return MALFORMED
    if space == "number":
        return Value(space, Decimal(text)) if _within(Decimal(text), _NAMES[datatype]) else MALFORMED
    if space in ("float", "double"):
        with np.errstate(over="ignore"):
            return Value(space, repr(np.float32(text) if space == "float" else float(text)))
    if space == "time":
        try:
            return Value(space, datetime.fromisoformat(text))
        except ValueError:  # Python lacks 24:00 and the years outside 1 to 9999.
            return MALFORMED if re.match(r"(?!0000)\d{4}-.{5}T(?!24)", text) else None
    if space == "boolean":
        return Value(space, text in ("true", "1"))
    return Value(space, text.lower() if space == "hexBinary" else text)


def _within(number: Hashable, name: str) -> bool:
    if name not in _INTEGERS or not isinstance(number, Decimal):
        return True
    lowest, highest = _INTEGERS[name]
    return lowest <= number <= highest and number == number.to_integral_value()


def belongs(literal: Term, datatype: Term) -> bool | None:
    """Whether the literal's value is one of the datatype's; None if that is not known."""
    if datatype in (_LITERAL, datatype_of(literal)):
        return True
    value = value_of(literal)
    name = _NAMES[datatype]
    if value is None or value is MALFORMED:
        return None
    if value.space != _DATATYPES[name][0] or not _within(value.value, name):
        return False
    is_unchecked_subtype = value.space in ("text", "time") and name not in ("string", "dateTime")
    return None if is_unchecked_subtype else True


def is_malformed(literal: Term) -> bool:
    return literal[-1] == ">" and value_of(literal) is MALFORMED


#: Oxigraph reads these datatypes more leniently than XSD does, and would turn an ill-typed literal into a valid one.
_READ_LENIENTLY = tuple(
    term(f"xsd:{name}") for name in (*_INTEGERS, "float", "double", "dateTimeStamp") if name != "integer"
)


def would_pass_for_valid(literal: Term) -> bool:
    return literal.endswith(_READ_LENIENTLY) and is_malformed(literal)


def for_oxigraph(literal: Term) -> Term:
    """A space after the text of an ill-typed literal, which means nothing in XSD, makes Oxigraph leave it alone."""
    return ' "^^'.join(literal.rsplit('"^^', 1)) if would_pass_for_valid(literal) else literal
