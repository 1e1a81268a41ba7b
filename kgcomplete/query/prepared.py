"""A query with the graphs that it reads, which can be run again in other words or with other guesses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pyoxigraph import NamedNode

from kgcomplete.model.errors import RequestError
from kgcomplete.model.view import View
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.query.dataset import Dataset
from kgcomplete.query.functions import functions
from kgcomplete.query.results import Result, evaluating
from kgcomplete.query.text import QueryText
from kgcomplete.store.generation import Generation

_CONFIDENCE = NamedNode(PREFIXES["kgc"] + "confidence")


@dataclass(frozen=True, slots=True)
class PreparedQuery:
    generation: Generation
    query: QueryText
    view: View
    dataset: Dataset

    @classmethod
    def of(
        cls,
        generation: Generation,
        text: str,
        view: View,
        *,
        default_graphs: Sequence[str] = (),
        named_graphs: Sequence[str] = (),
        allow_service: bool = False,
    ) -> Self:
        """The graphs are bare IRIs, and override FROM."""
        query = QueryText(text.removeprefix("\ufeff"), generation.prefixes)
        query.check_limits()
        if not allow_service and query.uses("SERVICE"):
            raise RequestError("SERVICE would contact another host, and is refused without --allow-service.")
        return cls(generation, query, view, Dataset.of(generation, query, default_graphs, named_graphs))

    @property
    def matches_guesses(self) -> bool:
        return self.view.threshold is not None or self.dataset.names_guesses

    @property
    def may_rest_on_guesses(self) -> bool:
        return self.matches_guesses or bool(self.query.mentioned([_CONFIDENCE]))

    def run(self, text: str | None = None) -> Result:
        """The query, or another text over the same graphs. Rows and triples are computed as they are read."""
        return self._run(text or self.query.text, self.view, guess_graphs=True, lowest=0)

    def run_at(self, threshold: float | None, text: str) -> Result:
        """With only the guesses at a threshold and over, or with none.

        Thresholds do not apply to kgc:inferred and kgc:provenance, so these are hidden.
        """
        view = View(self.view.infer, threshold if self.matches_guesses and self.view.infer else None)
        return self._run(text, view, guess_graphs=False, lowest=math.inf if threshold is None else threshold)

    def _run(self, text: str, view: View, guess_graphs: bool, lowest: float) -> Result:
        database, default, named = self.dataset.stored(self.generation, view, guess_graphs)
        try:
            with evaluating():
                return database.query(
                    text,
                    prefixes=self.query.prefixes,
                    default_graph=[*default],
                    named_graphs=[*named],
                    custom_functions=functions(self.generation, view, lowest) if "(" in text else None,
                )
        except SyntaxError as error:
            raise self.query.explain(error) from None
