"""The page of a thing, class or property: its facts by property and tier."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from flask import abort, render_template, request

from kgcomplete.model.matrices import row_of
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple, is_resource
from kgcomplete.model.triples import Triples
from kgcomplete.model.vocabulary import LABELS
from kgcomplete.store.inferences import Filters
from kgcomplete.web.context import current_kb
from kgcomplete.web.pages.display import PAGE_SIZE, asked_page, asked_term, verb
from kgcomplete.web.pages.things import DESCRIPTIONS, degrees, description

_PLACES = ("subject", "predicate", "object")
_FIRST_FEW = 5
_MOST_CHILDREN = 60


@dataclass(frozen=True, slots=True)
class Cell:
    """The facts of one tier that have the term in one place, and one property."""

    total: int
    shown: list[tuple[Triple, float | None]]  # With the confidence of a guess.


def entity() -> str:
    """With `place` and `property`, only that row of the table, in pages."""
    generation, thing = current_kb().generation, asked_term("term")
    graph, settings = generation.snapshot, generation.settings
    if thing not in graph.terms or not is_resource(thing):
        abort(404, f"No source describes {thing[:200]}.")
    only, page = asked_term("property") if "property" in request.args else None, asked_page()
    window = slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE) if only else slice(0, _FIRST_FEW)
    rows: dict[tuple[str, Term], dict[str, Cell]] = defaultdict(dict)
    for place in _PLACES:
        if request.args.get("place", place) == place:
            for tier, triples in (("asserted", graph.asserted), ("entailed", graph.entailed)):
                for predicate, cell in _known(graph, triples, thing, place, only, window).items():
                    rows[place, predicate][tier] = cell
            for predicate, cell in _guessed(thing, place, only, window).items():
                rows[place, predicate]["guessed"] = cell

    def position(row: tuple[str, Term]) -> tuple[object, ...]:
        classifies = row[1] in settings.type_properties + settings.hierarchy_properties
        return _PLACES.index(row[0]), not classifies, row[1] in LABELS + DESCRIPTIONS, verb(row[1]).casefold()

    return render_template(
        "entity.html",
        thing=thing,
        counts=generation.counts,
        description=description(thing),
        rows={row: rows[row] for row in sorted(rows, key=position)},
        hierarchy=None if only else _hierarchy(graph, graph.terms.id(thing)),
        only=only,
        page=page,
        total=max((cell.total for cells in rows.values() for cell in cells.values()), default=0),
    )


def _known(
    graph: Snapshot, triples: Triples, thing: Term, place: str, only: Term | None, window: slice
) -> dict[Term, Cell]:
    """The best connected values first."""
    triples = triples[triples[:, _PLACES.index(place)] == graph.terms.id(thing)]
    others = triples[:, 2 if place == "subject" else 0]
    triples, cells = triples[np.argsort(-graph.derive(degrees)[others], kind="stable")], {}
    for predicate in [graph.terms.id(only)] if only else np.unique(triples[:, 1]).tolist():
        if len(found := triples[triples[:, 1] == predicate]):
            cells[graph.terms[predicate]] = Cell(len(found), [(t, None) for t in graph.terms.decode(found[window])])
    return cells


def _guessed(thing: Term, place: str, only: Term | None, window: slice) -> dict[Term, Cell]:
    table, cells = current_kb().generation.inferences, {}
    about: dict[str, Any] = {"predicate": only, place: thing}
    if place != "predicate" or len(current_kb().generation.snapshot.having(thing)):  # Saves a scan of the table.
        for predicate, total in table.count_by("predicate", Filters(**about)).items():
            filters = replace(Filters(**about), predicate=predicate)
            found = table.select(filters, limit=window.stop - window.start, offset=window.start, evidence=False)
            cells[predicate] = Cell(total, [(guess.triple, guess.confidence) for guess in found])
    return cells


def _hierarchy(graph: Snapshot, id: int) -> dict[str, Any] | None:
    """For a class: a line of descent through each of its parents, and its children by size."""
    if id not in graph.classes:
        return None
    lines = [[parent] for parent in row_of(graph.parents, id).tolist()]
    for line in lines:
        while len(above := row_of(graph.parents, line[0])):
            line.insert(0, int(above[0]))
    sizes = graph.class_sizes
    children = sorted(graph.parents[:, [id]].nonzero()[0].tolist(), key=lambda child: -sizes[child])
    return {
        "lines": [[graph.terms[each] for each in line] for line in lines],
        "size": int(sizes[id]),
        "children": [(graph.terms[child], int(sizes[child])) for child in children[:_MOST_CHILDREN]],
        "more": max(len(children) - _MOST_CHILDREN, 0),
    }
