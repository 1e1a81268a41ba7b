"""Running a SPARQL query under a view."""

import math
from collections.abc import Sequence

from pyoxigraph import NamedNode

from kgcomplete.model.errors import RequestError
from kgcomplete.model.view import View
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.query.annotate import Annotator
from kgcomplete.query.dataset import Dataset
from kgcomplete.query.functions import functions
from kgcomplete.query.results import Result, evaluating
from kgcomplete.query.text import QueryText
from kgcomplete.store.generation import Generation

_CONFIDENCE = NamedNode(PREFIXES["kgc"] + "confidence")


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

    def run(text: str, view: View = view, guess_graphs: bool = True, lowest: float = 0) -> Result:
        database, default, named = dataset.stored(generation, view, guess_graphs)
        try:
            with evaluating():
                return database.query(
                    text,
                    prefixes=query.prefixes,
                    default_graph=[*default],
                    named_graphs=[*named],
                    custom_functions=functions(generation, view, lowest) if "(" in text else None,
                )
        except SyntaxError as error:
            raise query.explain(error) from None

    result = run(query.text)
    if not annotate:
        return result
    matches_guesses = view.threshold is not None or dataset.names_guesses

    def rerun(text: str, threshold: float | None) -> Result:
        """Thresholds do not apply to kgc:inferred and kgc:provenance, so a row that needs them gets no value."""
        graphs = View(view.infer, threshold if matches_guesses and view.infer else None)
        return run(text, graphs, guess_graphs=False, lowest=math.inf if threshold is None else threshold)

    may_rest_on_guesses = matches_guesses or bool(query.mentioned([_CONFIDENCE]))
    return Annotator(query, run, rerun, view.threshold).annotated(result, may_rest_on_guesses)
