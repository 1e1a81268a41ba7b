"""Missing links: relations between two resources, other than types and the hierarchy."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, hstack

from kgcomplete.methods.candidates import Situations
from kgcomplete.methods.links.expected import ExpectedRoles
from kgcomplete.methods.links.profiles import Profiles
from kgcomplete.methods.links.steps import Steps
from kgcomplete.methods.links.words import BagsOfWords
from kgcomplete.methods.task import NEARLY_ALL, Plan, Task
from kgcomplete.model.matrices import indicator, scale_rows
from kgcomplete.model.settings import Effort
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Ids, Mask, Triples, TripleSet, distinct, stack

_MOST_STRIPPED = 30  # A country does not lose all its citizens.
_KIND_TRAITS, _SMALLEST_KIND = 1000, 50  # A value that fewer things share does not make them a kind.


class Links(Task):
    name = "links"
    answers_are_classes = False
    directions = 2
    excerpt = BagsOfWords

    def plan(self, graph: Snapshot, effort: Effort) -> Plan:
        count = len(graph.links)
        # Small graphs need several trials to give enough examples; tiny ones should still take about a second.
        if count < 2000:
            trials = 6
        elif count <= 60_000:
            trials = 2 * int(np.clip(18_000 // count, 1, 3))
        else:
            trials = 1
        if effort == "quick":
            return Plan(0.12, trials=3 if count < 2000 else 1, top=3, trial_questions=6000)
        plan = Plan(0.08, trials, top=10, trial_questions=40_000)
        return replace(plan, share=0.04, trials=4 * trials, top=30) if effort == "thorough" else plan

    def facts(self, graph: Snapshot) -> Triples:
        links = graph.links[graph.guessable[graph.links[:, ::2]].all(axis=1)]
        return links[graph.stated.contains(links) & ~np.isin(links[:, 1], _annotations(graph))]

    def stripped(self, graph: Snapshot, facts: Triples, share: float, random: np.random.Generator) -> Mask:
        """A link answers a question at each of its ends."""
        steps = graph.derive(Steps)
        chosen = (random.random(len(steps.slots)) < share / 2) & (steps.fan <= _MOST_STRIPPED)
        edges = steps.both_ways(facts)
        stripped: Mask = chosen[steps.slot(edges[:, 0], edges[:, 1])].reshape(-1, 2).any(axis=1)
        return stripped

    def without(self, graph: Snapshot, hidden: Triples, stripped: Triples, random: np.random.Generator) -> Triples:
        gone = TripleSet(np.concatenate([hidden, stripped]))
        return graph.asserted[~gone.contains(graph.unmirrored(graph.asserted))]

    def questions(self, graph: Snapshot) -> Triples:
        """Each resource is asked for more of the relations that it has, and for those that its like have."""
        steps = graph.derive(Steps)
        start, step = np.concatenate([steps.slots[1:], _expected_slots(graph)]).T
        asked = graph.guessable[start] & np.isin(step, steps.link_steps) & ~np.isin(step // 2, _annotations(graph))
        return distinct(_questions(start[asked], step[asked]))

    def holds(self, graph: Snapshot, triples: Triples) -> Mask:
        steps = graph.derive(Steps)
        return steps.known.contains(steps.edges_of(triples))

    def is_sensible(self, graph: Snapshot, triples: Triples) -> Mask:
        s, p, o = graph.unmirrored(triples).T
        loops_allowed = np.isin(p, graph.derive(_with_loops))
        return np.asarray(graph.guessable[s] & graph.guessable[o] & ((s != o) | loops_allowed))

    def situations(self, graph: Snapshot, triples: Triples) -> Situations:
        """A link answers the question at its relation's more varied end, unless only the one at its other is open."""
        steps = graph.derive(Steps)
        edges = steps.oriented(triples)
        relations = edges[:, 1]
        open_ahead = steps.slot(edges[:, 0], relations) == 0
        open_behind = steps.slot(edges[:, 2], steps.back[relations]) == 0
        start, step, _ = steps.turned(edges, open_behind & ~open_ahead).T
        is_open = open_ahead | open_behind
        described = graph.derive(_statements)[graph.unmirrored(triples)[:, 0]]
        most_answers = graph.derive(_most_ends)[step]
        kind = np.where(is_open, step % 2, 0)  # An open question that asks for a subject is a kind of its own.
        return Situations(_questions(start, step), is_open, most_answers, relations, kind, described)

    def answer_counts(self, graph: Snapshot, questions: Triples) -> Ids:
        steps = graph.derive(Steps)
        counts: Ids = steps.fan[steps.slot(*steps.asked(questions))]
        return counts

    def most_answers(self, graph: Snapshot, questions: Triples) -> Ids:
        return graph.derive(_most_ends)[graph.derive(Steps).asked(questions)[1]]

    def familiarity(self, graph: Snapshot, questions: Triples) -> Floats:
        """How far the thing's kind calls for the relation, and how little it lacks of what those with it have."""
        start, step = graph.derive(Steps).asked(questions)
        expected = graph.derive(_kinds).has_step(graph, stack(start, step, ANY))
        return np.column_stack([expected, -graph.derive(ExpectedRoles).of_step.unmet(step, start)])


def _kinds(graph: Snapshot) -> Profiles:
    return Profiles.fit(graph.derive(Steps), _KIND_TRAITS, _SMALLEST_KIND)


def _questions(starts: Ids, steps: Ids) -> Triples:
    return np.where(steps[:, None] % 2, stack(ANY, steps // 2, starts), stack(starts, steps // 2, ANY))


def _statements(graph: Snapshot) -> Floats:
    return np.bincount(graph.evidence.triples[:, 0], minlength=graph.size).astype(np.float32)


def _most_ends(graph: Snapshot) -> Ids:
    """By step."""
    steps = graph.derive(Steps)
    fans = np.append(0, steps.fan[1:][np.lexsort((steps.fan[1:], steps.slots[1:, 1]))])
    places = steps.slot_bounds[:-1] + (NEARLY_ALL * (steps.slot_count - 1)).astype(np.intp)
    return np.where(steps.slot_count > 0, fans.take(places, mode="clip"), 1).astype(np.int32)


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
