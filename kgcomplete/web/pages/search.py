"""Finding things by their labels."""

import re
from collections import defaultdict
from contextlib import suppress
from unicodedata import normalize

from flask import render_template, request

from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term
from kgcomplete.query.names import names, resolve_written
from kgcomplete.store.generation import Generation
from kgcomplete.web.context import current_kb, preload
from kgcomplete.web.pages.display import PAGE_SIZE, asked_page
from kgcomplete.web.pages.things import degrees, description

_MOST_WORDS = 20


def search() -> str:
    text, page = request.args.get("q", "").strip(), asked_page()
    found = _matches(text)
    shown = {term: description(term) for term in found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]}
    return render_template("search.html", text=text, found=shown, total=len(found), page=page)


def _matches(text: str) -> list[Term]:
    """Whole names first, then those in which the text starts a word. Among equals, the things with more facts."""
    generation, words = current_kb().generation, _unaccented(text.replace("_", " ").casefold()).split()
    terms = generation.snapshot.terms
    with suppress(RequestError):
        if (written := resolve_written(generation.prefixes, text)) and 0 <= terms.id(written) < terms.resources:
            return [written]
    if len(words) > _MOST_WORDS:
        raise RequestError(f"Search for at most {_MOST_WORDS} words.")
    index, phrase = preload(_index), " ".join(words)
    keys = list(index) if words else []
    for word in words:
        keys = [key for key in keys if word in key]
    ranks: dict[Term, int] = {}
    for key in keys:
        rank = 0 if key == phrase else 1 if f" {phrase}" in f" {key}" else 2
        for term in index[key]:
            ranks[term] = min(rank, ranks.get(term, rank))
    facts = generation.snapshot.derive(degrees)[terms.ids(ranks)]
    return [term for _, _, term in sorted(zip(ranks.values(), (-facts).tolist(), ranks, strict=True))]


def _index(generation: Generation) -> dict[str, list[Term]]:
    index = defaultdict[str, list[Term]](list)
    for key, named in names(generation).items():
        index[_unaccented(key)] += [term for _, term in named]
    return index


def _unaccented(text: str) -> str:
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", normalize("NFKD", text))
