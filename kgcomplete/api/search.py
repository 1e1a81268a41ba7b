"""Finding things by any of their names, or by a part of one."""

import re
from collections import defaultdict
from contextlib import suppress
from unicodedata import name as character_name
from unicodedata import normalize

import numpy as np

from kgcomplete.api.facts import degrees
from kgcomplete.api.tables import Rows
from kgcomplete.api.terms import shown
from kgcomplete.api.things import description, name
from kgcomplete.model.errors import RequestError
from kgcomplete.model.matrices import row_of
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, is_iri, local_name, text_of
from kgcomplete.model.vocabulary import LABELS, term
from kgcomplete.query.names import resolve_written
from kgcomplete.store.generation import Generation

_MOST_WORDS = 20
_OBO = "http://www.geneontology.org/formats/oboInOwl#"
_OTHER_NAMES = (
    *map(term, ("skos:altLabel", "skos:hiddenLabel", "skos:notation", "schema:alternateName", "dcterms:alternative")),
    "<https://schema.org/alternateName>",
    "<http://purl.obolibrary.org/obo/IAO_0000118>",
    *(f"<{_OBO}has{scope}Synonym>" for scope in ("Exact", "Related", "Narrow", "Broad")),
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_PUNCTUATION = re.compile(r"""[\s_\-–—.,;:/()"“”„«»'‘’]+""")
#: Letters that Unicode neither decomposes nor names after a plain one.
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ð": "d", "þ": "th", "ı": "i"})


def search(generation: Generation, text: str, top: int = 20) -> Rows:
    """The best matches, each with what tells it from others of the same name."""
    return Rows(
        {
            "term": shown(generation, found),
            "name": name(generation, found),
            "classes": ", ".join(name(generation, kind) for kind in nearest_classes(generation, found)),
            "description": description(generation, found),
        }
        for found in matches(generation, text)[:top]
    )


def matches(generation: Generation, text: str) -> list[Term]:
    """What has every word in one of its names, whatever the case, accents and punctuation.

    Whole names come first, then those in which the text starts a word. Among equals, the things with more facts.
    """
    graph = generation.snapshot
    with suppress(RequestError):
        written = resolve_written(generation.prefixes, text)
        if written and 0 <= graph.terms.id(written) < graph.size:
            return [written]
    phrase = _plain(text)
    words = phrase.split()
    if len(words) > _MOST_WORDS:
        raise RequestError(f"Search for at most {_MOST_WORDS} words.")
    index = graph.derive(_index)
    keys = list(index) if words else []
    for word in words:
        keys = [key for key in keys if word in key]
    ranks: dict[int, int] = {}
    for key in keys:
        rank = _rank(key, phrase)
        for id in index[key]:
            ranks[id] = min(rank, ranks.get(id, rank))
    ids = np.array(sorted(ranks), np.intp)
    order = np.lexsort((-graph.derive(degrees)[ids], np.array([ranks[id] for id in ids.tolist()])))
    return [graph.terms[id] for id in ids[order].tolist()]


def nearest_classes(generation: Generation, thing: Term) -> list[Term]:
    """A thing's narrowest types, or a class's parents."""
    graph = generation.snapshot
    id = graph.terms.id(thing)
    found = [*row_of(graph.own_types, id).tolist(), *row_of(graph.parents, id).tolist()]
    return [graph.terms[each] for each in found]


def _rank(key: str, phrase: str) -> int:
    if key == phrase:
        return 0
    return 1 if f" {phrase}" in f" {key}" else 2


def _index(graph: Snapshot) -> dict[str, list[int]]:
    index = defaultdict[str, list[int]](list)
    for id, thing in enumerate(graph.terms.names):
        if is_iri(thing):
            index[_plain(local_name(thing))].append(id)
            index[_plain(_CAMEL_HUMP.sub(" ", local_name(thing)))].append(id)
    for id, _, label in graph.having(*LABELS, *_OTHER_NAMES).tolist():
        if is_iri(graph.terms[id]) and graph.terms[label].startswith('"'):
            index[_plain(text_of(graph.terms[label]))].append(id)
    return dict(index)


def _plain(text: str) -> str:
    """As someone would type it on any keyboard."""
    if not text.isascii():
        letters = _ACCENTS.sub("", normalize("NFKD", text)).casefold().translate(_PLAIN_LETTERS)
        text = "".join(map(_without_stroke, letters))
    return _PUNCTUATION.sub(" ", text.lower()).strip()


def _without_stroke(letter: str) -> str:
    """Unicode does not decompose ø or ł, but names them after their plain letters."""
    base = None if letter.isascii() else re.match(r"LATIN SMALL LETTER (\w) WITH", character_name(letter, ""))
    return base[1] if base else letter
