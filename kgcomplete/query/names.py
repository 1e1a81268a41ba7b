"""From what people type to terms, and back."""

import re
from collections import defaultdict
from collections.abc import Iterator
from string import ascii_lowercase
from typing import TYPE_CHECKING, TypeAlias

from pyoxigraph import NamedNode, RdfFormat, parse

from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term, is_iri, local_name, text_of
from kgcomplete.model.vocabulary import LABELS, NAMES, OBO, SYNONYMS, TYPE, WELL_KNOWN_PREFIXES
from kgcomplete.model.wording import VERBS
from kgcomplete.store.generation import Generation

if TYPE_CHECKING:
    from kgcomplete.model.snapshot import Snapshot


#: Names with their terms, by their `_caseless_words`.
Index: TypeAlias = dict[str, list[tuple[str, Term]]]

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ABBREVIATED = 8  # The characters of a UUID that stand for it, as in git.
_OBO_ID = re.compile(rf"<{re.escape(OBO)}([A-Za-z][A-Za-z0-9]*)_(\w+)>")


def resolve(generation: Generation, text: str) -> Term:
    """The term for an `<iri>`, a prefixed name or CURIE, a literal, or an unambiguous name, label or synonym."""
    return resolve_written(generation.prefixes, text) or _by_name(generation, text.strip())


def resolve_written(prefixes: dict[str, str], text: str) -> Term | None:
    """The term, if the text spells it out; None if it can only be a name."""
    text = text.strip()
    prefixes = WELL_KNOWN_PREFIXES | prefixes
    prefix, colon, rest = text.partition(":")
    try:
        if text.startswith(('"', "<<(", "_:")):
            header = "".join(f"PREFIX {name}: <{iri}> " for name, iri in prefixes.items() if f"^^{name}:" in text)
            [quad] = parse(f"{header}<a:> <a:> {text} .", RdfFormat.TURTLE)
            return str(quad.object) if text[0] != "<" else f"<<( {quad.object} )>>"
        if text.startswith("<") and text.endswith(">"):
            return str(NamedNode(text[1:-1]))
        if colon and prefix in prefixes and " " not in rest:
            return str(NamedNode(prefixes[prefix] + re.sub(r"\\(.)", r"\1", rest)))
        if re.match(r"https?://|urn:", text):
            return str(NamedNode(text))
    except (SyntaxError, ValueError) as error:
        raise RequestError(f"'{text[:200]}' is not a valid term: {error}") from None
    return None


def _by_name(generation: Generation, text: str) -> Term:
    """A label or local name goes before a CURIE, such as PATO:0001450 for …/PATO_0001450, and that before a synonym."""
    if text == "a" and not any(_is_bare_name(term, text) for term in generation.terms):
        return TYPE
    index = generation.snapshot.derive(_names)
    found = index.get(_caseless_words(text), [])
    exact = {term for name, term in found if name == text}
    bare = {term for term in exact if _is_bare_name(term, text)}
    if not found and re.fullmatch(r"\w+:[\w.-]+", text):
        found = index.get(_caseless_words(text.replace(":", "_")), [])
    found = found or generation.snapshot.derive(_synonyms).get(_caseless_words(text), [])
    if terms := bare or exact or {term for _, term in found} or _by_verb(generation, text):
        return only_one(generation, text, sorted(terms))
    meant = min((name for near in _typos(_caseless_words(text)[:100]) for name, _ in index.get(near, ())), default=None)
    advice = f"Did you mean '{meant}'?" if meant else "Write an <iri>, a prefixed name or a label."
    raise RequestError(f"Nothing is called '{text[:200]}'. {advice}")


def _is_bare_name(term: Term, text: str) -> bool:
    return term.startswith(NAMES, 1) and local_name(term) == text


def _by_verb(generation: Generation, text: str) -> set[Term]:
    """The properties that reasons put in these words, such as "is an instance of": those in use, or else the first."""
    properties = [term for term, verb in VERBS.items() if verb == _caseless_words(text)]
    used = {term for term in properties if len(generation.snapshot.having(term))}
    return used or set(properties[:1])


def only_one(generation: Generation, text: str, terms: list[Term]) -> Term:
    """A term that is in use goes before its obsolete namesakes."""
    graph = generation.snapshot
    if len(terms) > 1:
        terms = [term for term in terms if term not in graph.terms or not graph.obsolete[graph.terms.id(term)]] or terms
    if len(terms) > 1:
        options = ", ".join(short_id(generation, term) for term in terms[:5])
        raise RequestError(f"'{text}' could mean {len(terms)} things. Write one of: {options}")
    return terms[0]


def _typos(text: str) -> Iterator[str]:
    """With one letter dropped, swapped, added or changed. Comparing with every name would take seconds."""
    if len(text) <= 3:
        return
    for at in range(len(text) + 1):
        head, tail = text[:at], text[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in " " + ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]


def _names(graph: "Snapshot") -> Index:
    """Every label and local name."""
    local_names = [(local_name(term), term) for term in graph.terms.names if is_iri(term)]
    local_names += [(name[:_ABBREVIATED], term) for name, term in local_names if _UUID.fullmatch(name)]
    return _indexed(local_names + _texts(graph, LABELS))


def _synonyms(graph: "Snapshot") -> Index:
    return _indexed(_texts(graph, SYNONYMS))


def _texts(graph: "Snapshot", properties: tuple[Term, ...]) -> list[tuple[str, Term]]:
    triples = graph.terms.decode(graph.having(*properties))
    return [(text_of(text), term) for term, _, text in triples if is_iri(term) and text[0] == '"']


def _indexed(named: list[tuple[str, Term]]) -> Index:
    index = defaultdict(list)
    for name, term in named:
        index[_caseless_words(name)].append((name, term))
    return dict(index)


def _caseless_words(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


def shorten(generation: Generation, term: Term) -> str:
    """A prefixed name where there is one. `resolve` reads it back."""
    for prefix, iri in generation.prefixes.items():
        if term.startswith(iri, 1) and is_iri(term):
            rest = term[len(iri) + 1 : -1]
            if re.fullmatch(r"[\w.%:-]*", rest):
                return f"{prefix}:{rest}"
    return term


def short_id(generation: Generation, term: Term) -> str:
    """For people: a CURIE, a prefixed name, or a local name that means nothing else. `resolve` reads it back."""
    curie = _OBO_ID.fullmatch(term)
    if curie and generation.prefixes.get(curie[1]) in (None, f"{OBO}{curie[1]}_"):
        return f"{curie[1]}:{curie[2]}"
    short = shorten(generation, term)
    name = local_name(term)
    if _UUID.fullmatch(name):
        name = name[:_ABBREVIATED]
    elif short != term or not is_iri(term) or not re.fullmatch(r"[^\W_][\w.-]+", name):
        return short
    meanings = {meant for _, meant in generation.snapshot.derive(_names).get(_caseless_words(name), ())}
    return name if meanings == {term} else short
