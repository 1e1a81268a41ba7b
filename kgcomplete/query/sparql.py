"""Running a SPARQL query under a view."""

from typing import Any

from kgcomplete.model.view import View
from kgcomplete.query.annotate import annotated
from kgcomplete.query.prepared import PreparedQuery
from kgcomplete.query.results import Result
from kgcomplete.store.generation import Generation


def run_query(generation: Generation, text: str, view: View, *, annotate: bool = False, **options: Any) -> Result:
    """Rows and triples are computed as they are read. The options are those of `PreparedQuery.of`."""
    prepared = PreparedQuery.of(generation, text, view, **options)
    return annotated(prepared) if annotate else prepared.run()
