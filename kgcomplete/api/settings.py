"""Settings and options, as people type and read them."""

import logging
import re
import shlex
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from typing import Any, get_args

from kgcomplete.api.terms import shown
from kgcomplete.model.errors import RequestError
from kgcomplete.model.settings import Effort, Options, Settings
from kgcomplete.model.view import View
from kgcomplete.model.wikidata import as_property
from kgcomplete.query.names import resolve, resolve_written
from kgcomplete.store.generation import Generation

log = logging.getLogger("kgcomplete")

KEYS = [field.name.replace("_", "-") for field in fields(Settings)]
_SMALLEST_PART = 1000


def show_settings(generation: Generation) -> dict[str, list[str]]:
    saved = asdict(generation.settings)
    return {name.replace("_", "-"): _as_shown(generation, name, value) for name, value in saved.items()}


def _as_shown(generation: Generation, name: str, value: Any) -> list[str]:
    if value is None:
        return []
    if name == "encoder":
        return [value.rpartition("@")[0]]
    return [str(value)] if isinstance(value, int | float) else [shown(generation, each) for each in value]


def setting_line(key: str, values: list[str], most: int | None = None) -> str:
    text = shlex.join(values[:most]) or ("estimated" if key == "missing" else "none")
    return f"{key}: {text}" + (f" and {len(values) - most} more" if most and len(values) > most else "")


def known_key(key: str) -> str:
    if (key := key.replace("_", "-")) not in KEYS:
        raise RequestError(f"There is no setting '{key}'. Choose from {', '.join(KEYS)}.")
    return key


def with_setting(generation: Generation, key: str, values: Sequence[str]) -> Settings:
    """The one value "default" restores the default, and "none" leaves a setting empty."""
    name = key.replace("-", "_")
    words = [word for value in values for word in listed(value)]
    value: Any
    if words == ["default"] or (name, words) == ("missing", ["estimated"]):
        value = getattr(Settings(), name)
    elif name == "part_size":
        value = _part_size("".join(words))
    elif words == ["none"]:
        value = None if name in ("missing", "encoder") else ()
    elif name == "encoder":
        value = _encoder(values)
    elif name == "missing":
        value = _share(" ".join(values))
    elif name == "languages":
        if wrong := [word for word in words if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*", word)]:
            raise RequestError(f"'{wrong[0]}' is not a language tag, such as en or pt-BR.")
        value = tuple(words)
    else:
        # A comma parts prefixed names and IRIs, but may be part of a label.
        texts = [text for value in values for text in re.split(r",\s*(?=<|[\w.-]*:\S|$)", value) if text]
        value = tuple(dict.fromkeys(_iri(generation, text) for text in texts))
    if name == "never_guess" and (dropped := [term for term in generation.settings.never_guess if term not in value]):
        log.warning("These may now be guessed again: %s", " ".join(dropped))
    return replace(generation.settings, **{name: value})


def listed(names: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(names.replace(",", " ").split() if isinstance(names, str) else names)


def checked(options: Options) -> Options:
    View(threshold=options.min_confidence)
    if options.effort not in get_args(Effort):
        raise RequestError(f"The effort is one of {', '.join(get_args(Effort))}, not '{options.effort}'.")
    if options.seed < 0:
        raise RequestError("The seed cannot be negative.")
    return options


def _encoder(values: Sequence[str]) -> str:
    from kgcomplete.methods.encoding.files import install
    from kgcomplete.methods.encoding.model import SentenceEncoder

    if len(values) > 1:
        raise RequestError("Give one name or folder. Put quotes around a path that has spaces.")
    return install(values[0], check=SentenceEncoder)


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share < 1:
        raise RequestError(f"'{text}' is not a share above 0 and below 1. Write 0.2 or 20%.")
    return share


def _part_size(text: str) -> int:
    if not re.fullmatch("[0-9]{1,15}", text) or int(text) < _SMALLEST_PART:
        raise RequestError(f"'{text}' is not a number of triples. Write one of {_SMALLEST_PART} or more.")
    return int(text)


def _iri(generation: Generation, text: str) -> str:
    if not generation.sources and not resolve_written(generation.prefixes, text):
        raise RequestError(f"Nothing is called '{text}' yet. Load your sources first, or write an <iri>.")
    term = as_property(resolve(generation, text))
    if not term.startswith("<") or term.startswith("<<"):
        raise RequestError(f"{term} is not an IRI.")
    start = term[:-1] if term[-2] in "/#:" else term
    if generation.sources and not any(name.startswith(start) for name in generation.terms):
        log.warning("No source mentions %s yet", term)
    return term
