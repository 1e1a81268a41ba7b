"""RDF terms, held as their N-Triples text: `<iri>`, `_:label`, `"text"@en` or `"1"^^<datatype>`."""

import json
from typing import TypeAlias
from urllib.parse import unquote

Term: TypeAlias = str
Triple: TypeAlias = tuple[Term, Term, Term]
Question: TypeAlias = tuple[Term | None, Term, Term | None]  # None is what is asked for.


def is_iri(term: Term) -> bool:
    return term[0] == "<" and term[1] != "<"


def is_resource(term: Term) -> bool:
    """Whether the term can be a subject. Literals and RDF 1.2 triple terms cannot."""
    return term[0] == "_" or is_iri(term)


def text_of(literal: Term) -> str:
    """The lexical form. Canonical N-Triples uses only escapes that JSON also has."""
    end = literal.rindex('"')
    return str(json.loads(literal[: end + 1], strict=False)) if "\\" in literal else literal[1:end]


def language_of(literal: Term) -> str:
    suffix = literal[literal.rindex('"') + 1 :]
    return suffix[1:] if suffix.startswith("@") else ""


def datatype_of(literal: Term) -> Term | None:
    """The stated datatype; None for plain and language-tagged text."""
    suffix = literal[literal.rindex('"') + 1 :]
    return suffix[2:] if suffix.startswith("^^") else None


def local_name(iri: Term) -> str:
    """The last part of an IRI, for a term without a label."""
    text = iri[1:-1].rstrip("/#")
    separator = max(text.rfind("/"), text.rfind("#"))
    return unquote(text[separator + 1 :] if separator >= 0 else text.rpartition(":")[2])
