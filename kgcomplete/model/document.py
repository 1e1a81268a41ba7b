"""One source, as parsed."""

from dataclasses import dataclass, field

from kgcomplete.model.concepts import Conditional
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import Ids

DEFAULT_GRAPH = -1


@dataclass(frozen=True)
class Document:
    """Blank nodes are labelled from the source's content, so only a copy of it shares them."""

    name: str  # A resolved path, a URL, or the name that the user gave. Loading it again replaces it.
    syntax: str  # How it was read, for people: "Turtle, gzip".
    terms: list[Term]  # Distinct, and in Oxigraph's canonical form.
    quads: Ids  # (n, 4) distinct rows of places in `terms`; the last may be DEFAULT_GRAPH.
    conditionals: tuple[Conditional, ...] = ()
    prefixes: dict[str, str] = field(default_factory=dict)
    imports: tuple[str, ...] = ()  # IRIs of its owl:imports that no catalog resolved.
    ontologies: tuple[str, ...] = ()  # The IRIs under which others may import it.
    path: str = ""  # Of a file that was given no name: absolute, but with its links as the user typed them.
    checksum: str = ""  # Of a file: the SHA-256 of its bytes.
    borrowed: dict[str, str] = field(default_factory=dict)  # The prefixes of other sources that a table uses.
