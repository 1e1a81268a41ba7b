"""What all pages share: terms in words, addresses, and reading them back."""

from functools import lru_cache
from urllib.parse import quote, unquote, urlencode

from flask import request

from kgcomplete.api import things
from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term, Triple, is_resource
from kgcomplete.model.view import PLAUSIBLE
from kgcomplete.model.wording import VERBS, counted
from kgcomplete.web.context import can_review, current_kb, required

PAGE_SIZE = 50
REVIEWER_COOKIE = "kgcomplete-reviewer"


def name(term: Term) -> str:
    return things.name(current_kb().generation, term)


def verb(predicate: Term) -> str:
    return VERBS.get(predicate) or name(predicate)


@lru_cache(4096)
def _quoted(term: Term) -> str:
    return quote(term, safe="/:")


def entity_url(term: Term) -> str:
    return f"/entity?term={_quoted(term)}"


def fact_url(triple: Triple) -> str:
    return "/fact?s={}&p={}&o={}".format(*map(_quoted, triple))


def url(path: str, /, **fields: object) -> str:
    """Fields that are None or empty are left out."""
    query = urlencode({key: value for key, value in fields.items() if value not in (None, "")}, safe="/:")
    return f"{path}?{query}" if query else path


def this_url(path: str | None = None, /, **changes: object) -> str:
    return url(path or request.path, **request.args.to_dict() | changes)


def asked_term(field: str) -> Term:
    kb, text = current_kb(), required(field)
    return text if text in kb.generation.snapshot.terms else kb.term(text)


def asked_page() -> int:
    text = request.args.get("page", "1")
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise RequestError(f"A page is a number from 1, and not '{text[:60]}'.")
    return int(text)


def window(page: int) -> slice:
    return slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)


TEMPLATE_GLOBALS = {
    **{each.__name__: each for each in (name, verb, entity_url, fact_url, url, this_url, is_resource, counted)},
    "can_review": can_review,
    "reviewer": lambda: unquote(request.cookies.get(REVIEWER_COOKIE, "")),
    "describe": lambda term: things.description(current_kb().generation, term),
    "short": lambda term: things.prefixed(current_kb().generation, term),
    "PLAUSIBLE": PLAUSIBLE,
    "PAGE_SIZE": PAGE_SIZE,
}
