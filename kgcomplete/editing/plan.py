"""The changes that bring sources in line with the reviewers' decisions."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import zip_longest

import numpy as np

from kgcomplete.editing.changes import Change
from kgcomplete.editing.hierarchy import ParentGraph
from kgcomplete.editing.statements import ANNOTATED, REIFIES, Statements, annotations, is_blank, is_declaration
from kgcomplete.model.terms import Term, Triple, is_iri
from kgcomplete.model.vocabulary import SUBPROPERTY
from kgcomplete.model.wording import counted
from kgcomplete.store.generation import Generation

log = logging.getLogger("kgcomplete")


def plan(generation: Generation, file: Statements | None = None) -> list[Change]:
    """For one loaded file, or else for all the sources together. They are sorted, and none is already made."""
    reviews = [review for review in generation.reviews if review.decision in ("accept", "wrong")]
    named = [review for review in reviews if not any(map(is_blank, review.triple))]
    if unnamed := len(reviews) - len(named):
        log.warning("Leaving out %s about blank nodes, which must be edited by hand.", counted(unnamed, "decision"))
    if not named:
        return []
    planner = _Planner(generation, file, {review.triple[1] for review in named})

    wanted = [review.triple for review in named if review.decision == "accept"]
    for review in named:
        if review.decision == "wrong" and planner.remove(review.triple) and review.instead:
            wanted.append((review.triple[0], review.triple[1], review.instead))
    planner.add(wanted)
    return paired(planner.removed, planner.added)


class _Planner:
    """A fact may be stated in two forms, as with skos:broader and skos:narrower. It is handled as one."""

    def __init__(self, generation: Generation, file: Statements | None, predicates: set[Term]) -> None:
        self._graph = generation.snapshot
        self._file = file
        self._hierarchies = (*generation.settings.hierarchy_properties, SUBPROPERTY)
        self._mirrors: dict[Term, Term] = {}
        for one, other in self._graph.mirrors.items():
            self._mirrors[self._graph.terms[one]] = self._graph.terms[other]
            self._mirrors[self._graph.terms[other]] = self._graph.terms[one]

        accepted = (review.triple for review in generation.reviews if review.decision == "accept")
        self._only_accepted = {triple for triple in accepted if not generation.sources_of(triple)}
        mirrored = (self._mirrors[predicate] for predicate in predicates if predicate in self._mirrors)
        #: What any source states, as far as the decisions need it.
        self._stated = self._stated_at(1, [*predicates, *mirrored, *ANNOTATED, REIFIES])
        self._editable = self._stated if file is None else file.triples
        self._wrong: set[Triple] = set()
        self.added: set[Triple] = set()
        self.removed: set[Triple] = set()

    def remove(self, fact: Triple) -> bool:
        """Whether there was anything to remove."""
        forms = self._forms(fact)
        self._wrong |= forms
        self.removed |= forms & self._editable
        return bool(forms & self._editable)

    def add(self, facts: list[Triple]) -> None:
        settled = self._stated | self._wrong
        new = {fact for fact in facts if not self._forms(fact) & settled and self._as_written(fact)}
        for predicate in self._hierarchies:
            placements = {fact for fact in new if self._with_predicate([fact], predicate)}
            new -= placements
            if placements:
                new |= self._place(self._with_predicate(placements, predicate), predicate)
        for fact in sorted(new):
            if not self._forms(fact) & self.added:
                self.added |= self._as_written(fact)

    def _place(self, placements: set[Triple], predicate: Term) -> set[Triple]:
        """Removes the parents that these make redundant, and returns those that are not redundant themselves."""
        stated = self._with_predicate(self._stated - self._wrong, predicate)
        edges = [(child, parent) for child, _, parent in stated if is_iri(child) and is_iri(parent)]
        new = sorted((child, parent) for child, _, parent in placements)
        before, after = ParentGraph(edges), ParentGraph(edges + new)
        needed = []
        for edge in new:
            if after.is_redundant(edge):
                after.remove(edge)
            else:
                needed.append(edge)
        # One at a time, so that two edges never each go because of the other.
        for child, parent in sorted({edge for new_edge in needed for edge in after.spanning(new_edge)} - set(needed)):
            forms = self._forms((child, predicate, parent)) & self._editable
            made_redundant = after.is_redundant((child, parent)) and not before.is_redundant((child, parent))
            if forms and made_redundant and not forms & self._annotated:
                after.remove((child, parent))
                self.removed |= forms
        return {(child, predicate, parent) for child, parent in needed}

    def _forms(self, fact: Triple) -> set[Triple]:
        s, p, o = fact
        return {fact, (o, self._mirrors[p], s)} if p in self._mirrors and is_iri(o) else {fact}

    def _with_predicate(self, facts: Iterable[Triple], predicate: Term) -> set[Triple]:
        return {form for fact in facts for form in self._forms(fact) if form[1] == predicate}

    def _as_written(self, fact: Triple) -> set[Triple]:
        """The forms in which the file would state a fact. None, if it belongs in another file."""
        forms = self._forms(fact)
        predicate = fact[1]
        if len(forms) > 1:
            uses, mirrored = self._habits
            if not uses[predicate] and uses[self._mirrors[predicate]]:
                forms -= {fact}
            elif 2 * mirrored[predicate] <= uses[predicate]:
                forms = {fact}
        return {form for form in forms if self._belongs(form[0])}

    @cached_property
    def _habits(self) -> tuple[Counter[Term], Counter[Term]]:
        """How often each predicate that has a mirror is stated, and how often its mirror image is stated too."""
        triples = [triple for triple in self._editable if triple[1] in self._mirrors]
        mirrored = (triple for triple in triples if self._forms(triple) <= self._editable)
        return Counter(p for _, p, _ in triples), Counter(p for _, p, _ in mirrored)

    def _belongs(self, subject: Term) -> bool:
        """A thing belongs to the files that describe it or, if none does, to those that mention it."""
        if self._file is None or subject in self._file.described:
            return True
        return subject in self._file.mentioned and all(map(is_declaration, self._stated_at(0, [subject])))

    @cached_property
    def _annotated(self) -> set[Triple]:
        return set(annotations(self._editable).values())

    def _stated_at(self, place: int, names: list[Term]) -> set[Triple]:
        terms, asserted = self._graph.terms, self._graph.asserted
        return set(terms.decode(asserted[np.isin(asserted[:, place], terms.ids(names))])) - self._only_accepted


def paired(removed: set[Triple], added: set[Triple]) -> list[Change]:
    """A removal and an addition with the same subject and predicate are one replacement."""
    objects: defaultdict[tuple[Term, Term], tuple[list[Term], list[Term]]] = defaultdict(lambda: ([], []))
    for s, p, o in sorted(removed):
        objects[s, p][0].append(o)
    for s, p, o in sorted(added):
        objects[s, p][1].append(o)
    return [Change(s, p, old, new) for s, p in sorted(objects) for old, new in zip_longest(*objects[s, p])]
