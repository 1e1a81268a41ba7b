"""Parameters that several routes take, and that mean the same at each."""

from typing import Any

from werkzeug.datastructures import MultiDict

from kgcomplete.model.errors import RequestError

_FLAGS = {"true": True, "false": False}


def flag(fields: MultiDict[str, str], name: str, default: bool = False) -> bool:
    value = _single(fields, name, str(default).lower())
    if value not in _FLAGS:
        raise RequestError(f"'{name}' is true or false, not '{value[:60]}'.")
    return _FLAGS[value]


def whole_number(fields: MultiDict[str, str], name: str, default: int) -> int:
    value = _single(fields, name, str(default))
    if not value.isdecimal() or len(value) > 9:
        raise RequestError(f"'{name}' is a whole number.")
    return int(value)


def plausible(fields: MultiDict[str, str]) -> bool | float:
    value = _single(fields, "plausible", "false")
    try:
        return _FLAGS[value] if value in _FLAGS else float(value)
    except ValueError:
        raise RequestError(f"'plausible' is true, false or a confidence from 0 to 1, not '{value[:60]}'.") from None


def view(fields: MultiDict[str, str]) -> dict[str, Any]:
    """`plausible` and `infer`, as the API takes them."""
    return {"plausible": plausible(fields), "infer": flag(fields, "infer", default=True)}


def _single(fields: MultiDict[str, str], name: str, default: str) -> str:
    values = {value.strip().lower() for value in fields.getlist(name)} or {default}
    if len(values) > 1:
        raise RequestError(f"The request gives different values for '{name}'.")
    return values.pop()
