"""What all pages share: terms in words, addresses, and reading them back."""

import math
from functools import lru_cache
from urllib.parse import quote, urlencode

from flask import request

from kgcomplete.api import things
from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term, Triple, is_resource
from kgcomplete.model.view import PLAUSIBLE
from kgcomplete.model.wording import DECIDED, VERBS, counted
from kgcomplete.web.context import HOW_TO_SIGN_IN, can_review, current_kb
from kgcomplete.web.pages.reviewers import reviewer, typed_name

PAGE_SIZE = 50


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


def page_url(page: int, address: str | None = None) -> str:
    if address is None:
        return this_url(page=page)
    return f"{address}{'&' if '?' in address else '?'}page={page}"


def asked_page(total: int) -> int:
    """The last page, if the one asked for lies beyond these many items."""
    text = request.args.get("page", "1")
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise RequestError(f"A page is a number from 1, and not '{text[:60]}'.")
    return min(int(text), last_page(total))


def last_page(total: int) -> int:
    return max(math.ceil(total / PAGE_SIZE), 1)


def window(page: int) -> slice:
    return slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)


_FUNCTIONS = (
    *(name, verb, is_resource, counted),
    *(entity_url, fact_url, url, this_url, page_url, last_page),
    *(can_review, reviewer, typed_name),
)
TEMPLATE_GLOBALS = {
    **{function.__name__: function for function in _FUNCTIONS},
    "describe": lambda term: things.description(current_kb().generation, term),
    "short": lambda term: things.prefixed(current_kb().generation, term),
    "DECIDED": DECIDED,
    "HOW_TO_SIGN_IN": HOW_TO_SIGN_IN,
    "PLAUSIBLE": PLAUSIBLE,
}
