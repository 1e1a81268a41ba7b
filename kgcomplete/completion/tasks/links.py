"""Missing links: relations between two resources, other than types and the hierarchy."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, hstack

from kgcomplete.completion.tasks.base import SINGLE_VALUED, Plan, Task
from kgcomplete.methods.links.embedding import FEWEST_FOR_TORCH
from kgcomplete.methods.links.steps import Steps
from kgcomplete.model.matrices import indicator, scale_rows
from kgcomplete.model.settings import Effort
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Ids, Mask, Triples, TripleSet, distinct, stack


class Links(Task):
    name = "links"

    def plan(self, graph: Snapshot, effort: Effort) -> Plan:
        count = len(graph.links)
        # Small graphs need several trials to give enough examples; tiny ones should still take about a second.
        trials = 4 if count < 2000 else 1 if count > 60_000 else int(np.clip(18_000 // count, 1, 3)) * 2
        if effort == "quick":
            return Plan(0.15, trials=1, top=3, trial_questions=6000, trees=50, relative=False)
        trees = 60 if count < FEWEST_FOR_TORCH else 0
        plan = Plan(
            0.1, trials, top=10, trial_questions=40_000, trees=trees, relative=False, averaged=True, made_up=0.6
        )
        if effort == "thorough":
            return replace(plan, share=0.05, trials=4 * trials, top=30)
        return plan

    def facts(self, graph: Snapshot) -> Triples:
        links = graph.links[graph.guessable[graph.links[:, ::2]].all(axis=1)]
        return links[graph.stated.contains(links) & ~np.isin(links[:, 1], _annotations(graph))]

    def without(self, graph: Snapshot, hidden: Triples, random: np.random.Generator) -> Triples:
        return graph.asserted[~TripleSet(hidden).contains(graph.unmirrored(graph.asserted))]

    def questions(self, graph: Snapshot) -> Triples:
        """Each resource is asked for more of the relations that it has, and for those that its like have."""
        steps = graph.derive(Steps)
        start, step = np.concatenate([steps.slots[1:], _expected_slots(graph)]).T
        asked = graph.guessable[start] & np.isin(step, steps.link_steps) & ~np.isin(step // 2, _annotations(graph))
        start, step = start[asked], step[asked]
        return distinct(np.where(step[:, None] % 2, stack(ANY, step // 2, start), stack(start, step // 2, ANY)))

    def holds(self, graph: Snapshot, triples: Triples) -> Mask:
        steps = graph.derive(Steps)
        return steps.known.contains(steps.edges_of(triples))

    def is_sensible(self, graph: Snapshot, triples: Triples) -> Mask:
        s, p, o = graph.unmirrored(triples).T
        loops_allowed = np.isin(p, graph.derive(_with_loops))
        return np.asarray(graph.guessable[s] & graph.guessable[o] & ((s != o) | loops_allowed))

    def settled(self, graph: Snapshot, triples: Triples) -> Mask:
        steps = graph.derive(Steps)
        start, step, _ = steps.oriented(triples).T
        has_one_value = steps.edge_count[step] < SINGLE_VALUED * steps.slot_count[step]
        return np.asarray(has_one_value & (steps.slot(start, step) > 0))


def _annotations(graph: Snapshot) -> Ids:
    """Properties that keep an ontology's books, such as who edited a term. They are evidence, and are not guessed."""
    return graph.declared("owl:AnnotationProperty")


def _with_loops(graph: Snapshot) -> Ids:
    return np.unique(graph.links[graph.links[:, 0] == graph.links[:, 2], 1])


def _expected_slots(graph: Snapshot) -> Ids:
    """Rows of a resource and a step that it lacks, but that is usual with its classes and its other steps."""
    steps = graph.derive(Steps)
    has = indicator(steps.slots[1:, 0], steps.slots[1:, 1], steps.slots_from.shape)
    kinds = hstack([has, graph.types], format="csr")
    usual = scale_rows(csr_array(kinds.T @ has), 1 / (kinds.sum(axis=0) + 1))
    expected = scale_rows(kinds, 1 / kinds.sum(axis=1).clip(min=1)) @ (usual * (usual > 0.05)).power(2)
    lacking = (expected - has).tocoo()
    most = min(np.count_nonzero(lacking.data > 0), max(has.nnz // 2, 2000))
    best = np.argsort(-lacking.data, kind="stable")[:most]
    return np.column_stack([lacking.row[best], lacking.col[best]]).astype(np.int32)
