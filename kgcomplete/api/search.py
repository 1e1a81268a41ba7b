"""Finding things by any of their names, or by a part of one."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from unicodedata import name as character_name
from unicodedata import normalize

import numpy as np

from kgcomplete.api.facts import degrees
from kgcomplete.api.tables import Rows
from kgcomplete.api.terms import shown, term_of
from kgcomplete.api.things import description, name
from kgcomplete.model.errors import RequestError
from kgcomplete.model.matrices import row_of
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple, is_iri, local_name, text_of
from kgcomplete.model.triples import Triples
from kgcomplete.model.vocabulary import DEFINITIONS, LABELS, SUBCLASS, SYNONYMS, TYPE
from kgcomplete.model.wording import VERBS
from kgcomplete.query.names import resolve_written, shorten
from kgcomplete.store.generation import Generation

_MOST_WORDS = 20
_MOST_SIMILAR = 3
_LIKENESS = 0.75
_IN_A_HINT = 3
_ACCENTS = re.compile("[\u0300-\u036f]")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_PUNCTUATION = re.compile(r"""[\s_\-–—.,;:/()"“”„«»'‘’]+""")
#: Letters that Unicode neither decomposes nor names after a plain one.
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ð": "d", "þ": "th", "ı": "i"})


@dataclass(frozen=True, slots=True)
class Found:
    """A thing with what tells it from others of the same name."""

    term: Term
    prefixed: str
    name: str
    other_name: str  # The one that matched, if its own did not.
    hint: str  # Its narrowest classes and its first links.
    description: str

    @property
    def caption(self) -> str:
        return " · ".join(filter(None, (self.name, self.other_name, self.hint)))[:100]


def search(generation: Generation, text: str, top: int = 20) -> Rows:
    if top < 1:
        raise RequestError("Ask for at least one result.")
    return Rows(
        {"term": shown(generation, each.term), "name": each.name, "about": each.hint, "description": each.description}
        for each in summaries(generation, matches(generation, text)[:top], text)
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
    phrase = _as_typed(text)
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


def similar(generation: Generation, text: str) -> list[Term]:
    """What has a name that is spelled almost like this, the likest first."""
    graph = generation.snapshot
    index = graph.derive(_index)
    phrase = _as_typed(_CAMEL_HUMP.sub(" ", text[:100]))
    # Comparing with every name would take seconds, and a slip seldom changes both ends.
    near = [key for key in index if abs(len(key) - len(phrase)) <= 3 and _share_an_end(key, phrase)]
    ids = dict.fromkeys(id for key in get_close_matches(phrase, near, _MOST_SIMILAR, _LIKENESS) for id in index[key])
    return [graph.terms[id] for id in ids][:_MOST_SIMILAR]


def meaning(generation: Generation, text: str, is_property: bool = False) -> Term:
    """The one term that a text stands for. Beyond `KnowledgeBase.term`, it knows other names and the pages' verbs."""
    graph = generation.snapshot
    if text in graph.terms:
        return text
    phrase = _as_typed(text)
    if is_property:
        named = [each for each, words in generation.derive(_properties).items() if words == phrase]
        if len(named) == 1 or (named and named[0] in VERBS):
            return named[0]
        if phrase in ("is a", "is an"):
            return TYPE
    try:
        return term_of(generation, text)
    except RequestError:
        ids = set(graph.derive(_index).get(phrase, ()))
        if len(ids) != 1:
            raise
        return graph.terms[ids.pop()]


def meanings(generation: Generation, text: str, is_property: bool = False) -> list[Term]:
    """What a partial, mistyped or ambiguous name may stand for, the likeliest first."""
    if not is_property:
        return matches(generation, text) or similar(generation, text)
    properties = generation.derive(_properties)
    words = _as_typed(text).split()
    found = [each for each, name in properties.items() if all(word in name for word in words)]
    return found or [each for each in meanings(generation, text) if each in properties]


def typable(generation: Generation, found: Found, is_property: bool = False) -> str:
    """Its name, if that means nothing else."""
    in_words = VERBS.get(found.term, found.name)
    with suppress(RequestError):
        if meaning(generation, in_words, is_property) == found.term:
            return in_words
    return found.prefixed


def summaries(generation: Generation, things: Sequence[Term], text: str) -> list[Found]:
    """`text` is what was searched for."""
    graph = generation.snapshot
    facts = graph.asserted[np.isin(graph.asserted[:, ::2], graph.terms.ids(things)).any(axis=1)]
    words = _as_typed(text).split()
    found = []
    for thing in things:
        id = graph.terms.id(thing)
        own = facts[facts[:, 0] == id]
        names = [name(generation, thing), *_other_names(graph, own)]
        matched = next((each for each in names if all(word in _as_typed(each) for word in words)), names[0])
        other_name = "" if matched == names[0] else matched
        hint = _hint(generation, id, own, facts[facts[:, 2] == id])
        found.append(
            Found(thing, shorten(generation, thing), names[0], other_name, hint, description(generation, thing))
        )
    return found


def _other_names(graph: Snapshot, facts: Triples) -> list[str]:
    naming = np.isin(facts[:, 1], graph.terms.ids((*LABELS, *SYNONYMS)))
    return [text_of(value) for _, _, value in graph.terms.decode(facts[naming]) if value.startswith('"')]


def _hint(generation: Generation, id: int, outgoing: Triples, incoming: Triples) -> str:
    graph = generation.snapshot
    classes = [*row_of(graph.own_types, id).tolist(), *row_of(graph.parents, id).tolist()]
    parts = [", ".join(name(generation, graph.terms[each]) for each in classes[:_IN_A_HINT])]
    for _, predicate, value in _first_links(graph, outgoing):
        parts.append(f"{name(generation, predicate)} {name(generation, value)}")
    if len(parts) == 1:
        for subject, predicate, _ in _first_links(graph, incoming):
            parts.append(f"{name(generation, predicate)} of {name(generation, subject)}")
    return " · ".join(filter(None, parts))


def _first_links(graph: Snapshot, facts: Triples) -> list[Triple]:
    """Those that neither name, describe nor classify, and have no long text. Each has another property."""
    settings = graph.settings
    shown_elsewhere = (*LABELS, *SYNONYMS, *DEFINITIONS, *settings.type_properties, *settings.hierarchy_properties)
    facts = facts[~np.isin(facts[:, 1], graph.terms.ids(shown_elsewhere)) & ~graph.built_in[facts[:, 1]]]
    _, firsts = np.unique(facts[:, 1], return_index=True)
    triples = graph.terms.decode(facts[firsts])
    links = [triple for triple in triples if is_iri(triple[0]) and is_iri(triple[2])]
    values = [triple for triple in triples if triple[2].startswith('"') and len(text_of(triple[2])) < 40]
    return (links + values)[:_IN_A_HINT]


def _properties(generation: Generation) -> dict[Term, str]:
    """The properties in use, the commonest first, as the pages word them."""
    graph = generation.snapshot
    ids, uses = np.unique(graph.known.triples[:, 1], return_counts=True)
    used = [graph.terms[id] for id in ids[np.argsort(-uses, kind="stable")]]
    return {each: _as_typed(VERBS.get(each) or name(generation, each)) for each in (*used, TYPE, SUBCLASS)}


def _share_an_end(one: str, other: str) -> bool:
    return one[:1] == other[:1] or one[-2:] == other[-2:]


def _rank(key: str, phrase: str) -> int:
    if key == phrase:
        return 0
    return 1 if f" {phrase}" in f" {key}" else 2


def _index(graph: Snapshot) -> dict[str, list[int]]:
    index = defaultdict[str, list[int]](list)
    for id, thing in enumerate(graph.terms.names):
        if is_iri(thing):
            index[_as_typed(local_name(thing))].append(id)
            index[_as_typed(_CAMEL_HUMP.sub(" ", local_name(thing)))].append(id)
    for id, _, label in graph.having(*LABELS, *SYNONYMS).tolist():
        if is_iri(graph.terms[id]) and graph.terms[label].startswith('"'):
            index[_as_typed(text_of(graph.terms[label]))].append(id)
    return dict(index)


def _as_typed(text: str) -> str:
    """As someone would type it on any keyboard."""
    if not text.isascii():
        letters = _ACCENTS.sub("", normalize("NFKD", text)).casefold().translate(_PLAIN_LETTERS)
        text = "".join(map(_without_stroke, letters))
    return _PUNCTUATION.sub(" ", text.lower()).strip()


def _without_stroke(letter: str) -> str:
    """Unicode does not decompose ø or ł, but names them after their plain letters."""
    base = None if letter.isascii() else re.match(r"LATIN SMALL LETTER (\w) WITH", character_name(letter, ""))
    return base[1] if base else letter
