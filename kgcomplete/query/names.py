"""From what people type to terms, and back."""

import re
from collections import defaultdict
from collections.abc import Iterator
from string import ascii_lowercase
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode, RdfFormat, parse

from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term, is_iri, local_name, text_of
from kgcomplete.model.vocabulary import LABELS, NAMES, TYPE, WELL_KNOWN_PREFIXES
from kgcomplete.store.generation import Generation

if TYPE_CHECKING:
    from kgcomplete.model.snapshot import Snapshot


def resolve(generation: Generation, text: str) -> Term:
    """The term for an `<iri>`, a prefixed name, a literal, a table's bare name or an unambiguous label."""
    return resolve_written(generation.prefixes, text) or _by_name(generation, text.strip())


def resolve_written(prefixes: dict[str, str], text: str) -> Term | None:
    """The term, if the text spells it out; None if it can only be a name."""
    text, prefixes = text.strip(), WELL_KNOWN_PREFIXES | prefixes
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
    index = names(generation)
    found = index.get(_folded(text), [])
    exact = {term for name, term in found if name == text}
    bare = {term for term in exact if term.startswith("<" + NAMES) and local_name(term) == text}
    if text == "a" and not bare:
        return TYPE
    if terms := bare or exact or {term for _, term in found}:
        return only_one(generation, text, sorted(terms))
    meant = min((name for near in _typos(_folded(text)[:100]) for name, _ in index.get(near, ())), default=None)
    advice = f"Did you mean '{meant}'?" if meant else "Write an <iri>, a prefixed name or a label."
    raise RequestError(f"Nothing is called '{text[:200]}'. {advice}")


def only_one(generation: Generation, text: str, terms: list[Term]) -> Term:
    if len(terms) > 1:
        options = ", ".join(shorten(generation, term) for term in terms[:5])
        raise RequestError(f"'{text}' could mean {len(terms)} things. Write one of: {options}")
    return terms[0]


def _typos(text: str) -> Iterator[str]:
    """With one letter dropped, swapped, added or changed. Comparing with every name would take seconds."""
    for at in range(len(text) + 1) if len(text) > 3 else ():
        head, tail = text[:at], text[at:]
        yield from (head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:])
        yield from (head + letter + rest for letter in " " + ascii_lowercase for rest in (tail, tail[1:]))


def names(generation: Generation) -> dict[str, list[tuple[str, Term]]]:
    """Every label and local name, with its term, by its text in lower case."""
    return generation.snapshot.derive(_names)


def _names(graph: "Snapshot") -> dict[str, list[tuple[str, Term]]]:
    named = [(local_name(term), term) for term in graph.terms.names if is_iri(term)]
    labels = graph.terms.decode(graph.having(*LABELS))
    named += [(text_of(label), term) for term, _, label in labels if is_iri(term) and label[0] == '"']
    index = defaultdict(list)
    for name, term in named:
        index[_folded(name)].append((name, term))
    return dict(index)


def _folded(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


def shorten(generation: Generation, term: Term) -> str:
    """A prefixed name where there is one. `resolve` reads it back."""
    for prefix, iri in generation.prefixes.items():
        if term.startswith(iri, 1) and is_iri(term) and re.fullmatch(r"[\w.%:-]*", rest := term[len(iri) + 1 : -1]):
            return f"{prefix}:{rest}"
    return term
