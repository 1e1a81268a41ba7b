"""`kgc:doubt`."""

from pyoxigraph import Literal, NamedNode

from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.store.generation import Generation

_DECIMAL = NamedNode(PREFIXES["xsd"] + "decimal")


def doubt(generation: Generation, subject: object, predicate: object, value: object) -> Literal | None:
    from kgcomplete.publishing.doubts import Doubts  # It needs NumPy, which other queries do without.

    chance = generation.derive(Doubts.of).chance((str(subject), str(predicate), str(value)))
    return None if chance is None else Literal(f"{chance:g}", datatype=_DECIMAL)
