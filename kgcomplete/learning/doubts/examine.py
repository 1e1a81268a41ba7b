"""Hide, compare, rate, explain."""

import numpy as np
from numpy.typing import NDArray

from kgcomplete.learning.doubts.cases import Cases
from kgcomplete.learning.doubts.folds import run_folds
from kgcomplete.learning.doubts.rating import chances_of_being_wrong
from kgcomplete.learning.doubts.reasons import explained
from kgcomplete.learning.predictor import Predictor
from kgcomplete.model.doubt import WORTH_RAISING, Doubt
from kgcomplete.model.matrices import row_of
from kgcomplete.model.priors import Doubles
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import ANY, Triples, TripleSet
from kgcomplete.store.doubts import Examined

_FEWEST_CASES = 10  # Of each sort, stated and planted.
_MOST_RAISED = 10_000


def examine(predictor: Predictor, graph: Snapshot, options: Options) -> Examined | None:
    """None if there is too little to learn from."""
    cases = run_folds(predictor, graph, options)
    if cases is None or min(cases.planted.sum(), (~cases.planted).sum()) < _FEWEST_CASES:
        return None
    task = predictor.ensemble.task
    chances = chances_of_being_wrong(task, cases, len(task.facts(graph)), options.seed)
    stated = cases.take(~cases.planted)
    rows = np.argsort(-chances, kind="stable")[:_MOST_RAISED]
    rows = rows[chances[rows].round(2) >= WORTH_RAISING]
    doubts = _doubts(predictor, graph, stated.take(rows), chances[rows]) if len(rows) else []
    raised = [doubt for doubt in doubts if doubt]
    # A fact that nothing speaks against is only rare.
    chances[rows[[doubt is None for doubt in doubts]]] = WORTH_RAISING - 0.01

    asserted, row = _as_asserted(graph, stated.triples)
    used, places = np.unique(asserted, return_inverse=True)
    terms = [graph.terms[id] for id in used]
    facts = places.reshape(-1, 3).astype(np.int32)
    return Examined(terms, facts, chances[row].astype(np.float32), raised, _labels(graph, raised))


def _as_asserted(graph: Snapshot, facts: Triples) -> tuple[Triples, NDArray[np.intp]]:
    """The asserted triples that are one of these different facts or its mirror image, and the row of that fact."""
    different = TripleSet(facts)
    found = different.find(graph.unmirrored(graph.asserted))
    return graph.asserted[found >= 0], np.argsort(different.find(facts))[found[found >= 0]]


def _doubts(predictor: Predictor, graph: Snapshot, cases: Cases, chances: Doubles) -> list[Doubt | None]:
    """A fact that is stated both ways is raised once. One that is stated only backwards has no object to replace."""
    asserted, rows = _as_asserted(graph, cases.triples)
    backwards = dict(zip(rows.tolist(), graph.terms.decode(asserted), strict=True))
    is_asserted = TripleSet(asserted).contains(cases.triples)
    task = predictor.ensemble.task.name
    doubts: list[Doubt | None] = []
    for row, (reason, better) in enumerate(explained(predictor, graph, cases)):
        if not reason:
            doubts.append(None)
            continue
        [triple] = graph.terms.decode(cases.triples[[row]]) if is_asserted[row] else [backwards[row]]
        instead = graph.terms[better] if is_asserted[row] and better != ANY else None
        evidence = tuple(graph.terms.decode(reason.evidence))
        doubts.append(Doubt(triple, round(chances.item(row), 2), task, reason.text, instead, evidence))
    return doubts


def _labels(graph: Snapshot, doubts: list[Doubt]) -> dict[Term, str]:
    """A reason names the terms of its fact and its evidence, and the classes above those."""
    named: dict[Term, str] = {}
    for doubt in doubts:
        terms = {term for triple in (doubt.triple, *doubt.evidence) for term in triple} | {doubt.instead or ""}
        ids = [id for id in graph.terms.ids(terms).tolist() if 0 <= id < graph.size]
        ids += [above for id in ids for above in row_of(graph.ancestors, id).tolist()]
        named |= {graph.terms[id]: graph.label(id) for id in ids if graph.label(id) in doubt.reason}
    return dict(sorted(named.items()))
