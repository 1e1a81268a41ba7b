"""Running a SPARQL query under a view."""

from collections.abc import Sequence
from functools import partial

from kgcomplete.model.errors import RequestError
from kgcomplete.model.view import View
from kgcomplete.query.annotate import annotated
from kgcomplete.query.dataset import Dataset
from kgcomplete.query.functions import functions
from kgcomplete.query.results import Result, evaluating
from kgcomplete.query.text import QueryText
from kgcomplete.store.generation import Generation


def run_query(
    generation: Generation,
    text: str,
    view: View,
    *,
    annotate: bool = False,
    default_graphs: Sequence[str] = (),
    named_graphs: Sequence[str] = (),
    allow_service: bool = False,
) -> Result:
    """Rows and triples are computed as they are read. The graphs are bare IRIs, and override FROM."""
    query = QueryText(text.removeprefix("\ufeff"), generation.prefixes)
    query.check_limits()
    if not allow_service and query.uses("SERVICE"):
        raise RequestError("SERVICE would contact another host, and is refused without --allow-service.")
    dataset = Dataset.of(generation, query, default_graphs, named_graphs)

    def run(text: str, view: View, guess_graphs: bool = True) -> Result:
        database, default, named = dataset.stored(generation, view, guess_graphs)
        try:
            with evaluating():
                return database.query(
                    text,
                    prefixes=query.prefixes,
                    default_graph=[*default],
                    named_graphs=[*named],
                    custom_functions=functions(generation, view) if "(" in text else None,
                )
        except SyntaxError as error:
            raise query.explain(error) from None

    result = run(query.text, view)
    if not annotate:
        return result
    sees_guesses = view.threshold is not None or dataset.names_guesses
    return annotated(result, query, view if sees_guesses else None, partial(run, guess_graphs=False))
