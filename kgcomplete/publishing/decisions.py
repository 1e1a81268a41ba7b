"""Recording what reviewers decide. Nothing is ever taken out of the history, and an undo is one more entry."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import cast, get_args

from kgcomplete.model.errors import ConflictError, RequestError
from kgcomplete.model.inference import Decision, Review
from kgcomplete.model.terms import Term, Triple, is_iri, is_resource
from kgcomplete.publishing.contradictions import decision_in_words
from kgcomplete.store.draft import Draft, now
from kgcomplete.store.generation import Generation


@dataclass(frozen=True, slots=True)
class Verdict:
    """A decision as it is asked for."""

    triple: Triple
    decision: str
    instead: Term | None = None


class Recorder:
    """Adds one reviewer's decisions to a draft."""

    def __init__(self, draft: Draft, reviewer: str, *, sampled: bool, overrule: bool) -> None:
        assert draft.previous
        self._generation = draft.previous
        self._history = draft.history
        self._standing = draft.reviews
        self._reviewer = reviewer
        self._sampled = sampled
        self._overrule = overrule

    def withdraw(self, triples: Iterable[Triple]) -> None:
        for triple in triples:
            if earlier := self._standing.get(triple):
                self._undo(earlier)

    def record(self, verdict: Verdict) -> Review:
        """Returns the decision that was made, that stood already, or that was undone."""
        triple, decision = verdict.triple, verdict.decision
        if decision not in get_args(Decision):
            raise RequestError(f"A decision is accept, reject, wrong, right or undo, not '{decision}'.")
        earlier = self._standing.get(triple)
        if earlier and earlier.decision == decision and verdict.instead in (None, earlier.instead):
            return earlier
        if earlier and earlier.reviewer != self._reviewer and not self._overrule:
            raise ConflictError(
                f"Another decision is in the way: {decision_in_words(self._generation.snapshot, earlier)}.", [earlier]
            )
        if decision == "undo":
            if not earlier:
                raise RequestError(f"There is no decision on {' '.join(triple)} to undo.")
            self._undo(earlier)
            return earlier
        origin = earlier.origin if earlier else self._generation.inferences.get(triple)
        if decision in ("wrong", "right"):
            _check_stated(self._generation, verdict)
            origin = None
        elif not origin:
            _check_mentioned(self._generation, triple)
        sampled = self._sampled or bool(earlier and earlier.sampled)
        review = Review(triple, cast(Decision, decision), self._reviewer, now(), origin, sampled, verdict.instead)
        return self._add(review, earlier)

    def _undo(self, earlier: Review) -> None:
        self._add(Review(earlier.triple, "undo", self._reviewer, now(), earlier.origin), earlier)
        del self._standing[earlier.triple]

    def _add(self, review: Review, earlier: Review | None) -> Review:
        if earlier and earlier.decision == "accept" and earlier.origin:
            # A later run took the guess for a fact, and so lacks it.
            run = self._generation.runs.get(earlier.origin.task)
            if run and run.id != earlier.origin.run:
                review = replace(review, restored_to=run.id)
        self._history.append(review)
        self._standing[review.triple] = review
        return review


def _check_mentioned(generation: Generation, triple: Triple) -> None:
    """A triple that was never stored as a guess, such as one from `predict`, may be reviewed too."""
    if not is_resource(triple[0]) or not is_iri(triple[1]):
        raise RequestError(f"{' '.join(triple)} is not an RDF triple.")
    if unknown := [term for term in triple if is_resource(term) and term not in generation.snapshot.terms]:
        raise RequestError(f"No source mentions {unknown[0]}.")


def _check_stated(generation: Generation, verdict: Verdict) -> None:
    subject, predicate, _ = verdict.triple
    if not generation.sources_of(verdict.triple, background=True):
        advice = "Only a stated fact is wrong or right. A guess is accepted or rejected."
        raise RequestError(f"No source states {' '.join(verdict.triple)}. {advice}")
    if verdict.instead:
        _check_mentioned(generation, (subject, predicate, verdict.instead))
