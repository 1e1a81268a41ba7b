"""Which classes does a thing belong to?"""

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.deduction import deduce
from kgcomplete.methods.arrivals import per_subject, subjects
from kgcomplete.methods.candidates import ELSEWHERE, Situations
from kgcomplete.methods.descriptions import Descriptions, asked_descriptions
from kgcomplete.methods.excerpt import Excerpt
from kgcomplete.methods.features import Features
from kgcomplete.methods.task import Plan, Task, class_counts, in_families, usual_most
from kgcomplete.model.matrices import entries, mean_rows, ones_where, overlap, scale_columns
from kgcomplete.model.settings import Effort
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Ids, Mask, Triples, TripleSet, distinct, stack
from kgcomplete.model.vocabulary import SUBPROPERTY, TYPE, term

_FEW_LINKS = 3
_NEWCOMERS = 0.06  # The share of things that trials make look new.
_FAMILIAR = 0.5


class Types(Task):
    """The kinds of gap: 0 is the last step down, and 1 the same where the linked things stop short too."""

    name = "types"
    answers_are_classes = True
    excerpt = Descriptions

    def plan(self, graph: Snapshot, effort: Effort) -> Plan:
        count = len(self.facts(graph))
        if effort == "quick" and count > 1000:
            return Plan(0.15, trials=2, top=3, trial_questions=8000)
        trials = int(np.clip(2 * round(20_000 / count), 4, 10))  # Small graphs need more to give enough examples.
        return Plan(0.1, trials * (3 if effort == "thorough" else 1), top=5, trial_questions=8000)

    def facts(self, graph: Snapshot) -> Triples:
        stated = graph.type_facts[graph.stated.contains(graph.type_facts)]
        return stated[entries(graph.own_types, stated[:, 0], stated[:, 2]) > 0]

    def shuffled(self, graph: Snapshot, facts: Triples, random: np.random.Generator) -> Triples:
        """Linked things are often described together, and left vague together. So some facts follow a neighbour's."""
        places = random.random(len(facts))
        fact_of = np.full(graph.size, ANY)
        fact_of[facts[:, 0]] = np.arange(len(facts))
        ends = graph.links[:, ::2]
        ends = ends[(np.bincount(ends.ravel())[ends] <= _FEW_LINKS).all(axis=1)]
        pairs = fact_of[ends[random.random(len(ends)) < 0.5]]
        leaders, followers = pairs[(pairs != ANY).all(axis=1)].T
        places[followers] = places[leaders]
        return facts[np.argsort(places, kind="stable")]

    def stripped(self, graph: Snapshot, facts: Triples, share: float, random: np.random.Generator) -> Mask:
        """Half are drawn from the newcomers."""
        chances = share / 2 * (1 + graph.derive(_newcomers) / _NEWCOMERS)
        things = (random.random(graph.size) < chances) | in_families(graph, facts, share, random)
        stripped: Mask = things[facts[:, 0]]
        return stripped

    def in_trial(self, graph: Snapshot, hidden: Triples, stripped: Triples, random: np.random.Generator) -> Triples:
        """Nothing points to a thing that was just added."""
        return _without_links_to_newcomers(graph, self.without(graph, hidden, stripped, random))

    def excerpts(self, graph: Snapshot) -> list[Excerpt]:
        asserted = _without_links_to_newcomers(graph, graph.asserted)
        return [Descriptions(deduce(graph.terms, asserted, graph.settings, graph.background))]

    def without(self, graph: Snapshot, hidden: Triples, stripped: Triples, random: np.random.Generator) -> Triples:
        """Half of the hidden types leave the parent class behind, as when someone knew less, and half nothing."""
        gone = graph.matrix(np.concatenate([hidden, stripped]))
        own = graph.own_types
        vaguer = graph.matrix(hidden[random.random(len(hidden)) < 0.5]) @ graph.parents
        # Sources often spell out a type's superclasses too, and these would give it away.
        erased = ones_where(graph.with_ancestors(gone) - graph.with_ancestors(ones_where(own - gone) + vaguer))
        asserted = graph.unmirrored(graph.asserted)
        typing = np.flatnonzero(TripleSet(graph.type_facts).contains(asserted))
        dropped = typing[entries(erased, asserted[typing, 0], asserted[typing, 2]) > 0]
        return distinct(np.concatenate([np.delete(graph.asserted, dropped, axis=0), _triples(graph, vaguer)]))

    def questions(self, graph: Snapshot) -> Triples:
        return stack(np.flatnonzero(graph.derive(_individuals)), graph.derive(_property), ANY)

    def holds(self, graph: Snapshot, triples: Triples) -> Mask:
        return entries(subjects(graph).types, triples[:, 0], triples[:, 2]) > 0

    def is_sensible(self, graph: Snapshot, triples: Triples) -> Mask:
        s, _, o = triples.T
        is_individual = graph.derive(_individuals)[s] & subjects(graph).derive(_individuals)[s]
        sensible: Mask = is_individual & graph.guessable[o] & np.isin(o, graph.classes) & (s != o)
        return sensible

    def situations(self, graph: Snapshot, triples: Triples) -> Situations:
        asked = subjects(graph)
        things, predicates, classes = triples.T
        questions = stack(things, predicates, ANY)
        is_open = self.answer_counts(graph, questions) == 0
        ancestors_held = overlap(graph.ancestors, classes, asked.types, things)
        has_all_above = ancestors_held == np.diff(graph.ancestors.indptr)[classes]
        is_last_step = is_open | (has_all_above & graph.derive(_often_narrowest)[classes])
        kind = np.where(is_last_step, asked.derive(_among_vague_things)[things], ELSEWHERE).astype(np.int32)
        described = asked.derive(_statements)[things]
        return Situations(questions, is_open, self.most_answers(graph, questions), classes, kind, described)

    def answer_counts(self, graph: Snapshot, questions: Triples) -> Ids:
        return class_counts(subjects(graph).own_types, questions)

    def most_answers(self, graph: Snapshot, questions: Triples) -> Ids:
        return np.full(len(questions), graph.derive(_most_types), np.int32)

    def familiarity(self, graph: Snapshot, questions: Triples) -> Floats:
        return graph.derive(_seen_among_typed)[questions[:, 0], None]


def _newcomers(graph: Snapshot) -> Mask:
    """The same in every trial, so that trials can share their `Descriptions`. A hub is never new."""
    incoming = np.bincount(graph.links[:, 2], minlength=graph.size)
    return (np.random.default_rng(0).random(graph.size) < _NEWCOMERS) & (incoming <= np.quantile(incoming, 0.95))


def _without_links_to_newcomers(graph: Snapshot, asserted: Triples) -> Triples:
    incoming = TripleSet(graph.links[graph.derive(_newcomers)[graph.links[:, 2]]])
    return asserted[~incoming.contains(graph.unmirrored(asserted))]


def _often_narrowest(graph: Snapshot) -> Mask:
    often: Mask = graph.own_types.sum(axis=0) >= graph.class_sizes / 3
    return often


def _most_types(graph: Snapshot) -> int:
    return usual_most(graph.own_types)


def _statements(graph: Snapshot) -> Floats:
    ends = np.concatenate([graph.links[:, ::2].ravel(), graph.attributes[:, 0]])
    return np.bincount(ends, minlength=graph.size).astype(np.float32)


def _among_vague_things(graph: Snapshot) -> Mask:
    """Things that have links, but none to a thing whose class has no subclass."""
    links = graph.matrix(graph.links)
    links += links.T
    is_precise = graph.own_types @ (graph.strict_ancestors.sum(axis=0) == 0) > 0
    vague: Mask = (np.diff(links.indptr) > 0) & (links @ is_precise == 0)
    return vague


@per_subject
def _seen_among_typed(graph: Snapshot) -> Floats:
    """The share of each thing's features, by weight, that some other thing with a type has too. Half is enough."""
    features = Features.fit(graph)
    is_distinctive = ~features.of_kinds("shape", "ending")  # All sorts of names are written alike.
    weights = mean_rows(scale_columns(features.matrix(graph.derive(asked_descriptions)).power(2), is_distinctive))
    is_typed = np.diff(graph.types.indptr) > 0
    holders = graph.derive(_typed_holders)
    seen: Floats = np.where(is_typed, weights @ (holders > 1), weights @ (holders > 0)).astype(np.float32)
    return seen.clip(max=_FAMILIAR)


def _typed_holders(graph: Snapshot) -> Floats:
    """For each feature, how many things with a type have it."""
    is_typed = np.diff(graph.types.indptr) > 0
    holders: Floats = Features.fit(graph).present(graph.derive(Descriptions)).T @ is_typed
    return holders


def _triples(graph: Snapshot, types: csr_array) -> Triples:
    things, classes = types.nonzero()
    return stack(things, graph.derive(_property), classes)


def _property(graph: Snapshot) -> int:
    """The type property that the graph uses most."""
    used = graph.type_facts[:, 1]
    return int(np.bincount(used).argmax()) if len(used) else graph.terms.id(TYPE)


def _individuals(graph: Snapshot) -> Mask:
    """What may get a type. Classes and properties may only where the graph gives types to such things."""
    triples = graph.known.triples
    declared = graph.having(TYPE)
    properties: Ids = np.concatenate(
        [
            np.unique(triples[:, 1]),
            graph.having(SUBPROPERTY, term("rdfs:domain"), term("rdfs:range"))[:, 0],
            declared[graph.built_in[declared[:, 2]] & ~np.isin(declared[:, 2], graph.terms.ids(_THINGS)), 0],
        ]
    )
    individual = np.zeros(len(graph.terms), bool)
    individual[triples[:, ::2].ravel()] = True
    typed = np.zeros_like(individual)
    typed[graph.type_facts[:, 0]] = True
    for schema in (graph.classes, np.setdiff1d(properties, graph.classes)):
        if typed[schema].sum() < len(schema) / 4:
            individual[schema] = typed[schema]
    return individual & graph.guessable


_THINGS = tuple(map(term, ("owl:Thing", "owl:NamedIndividual", "rdfs:Resource")))
