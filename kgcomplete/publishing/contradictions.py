"""Decisions that cannot stand together, or beside the sources."""

import logging
from collections.abc import Iterator

from kgcomplete.deduction import faults, grounds, sentence
from kgcomplete.model.errors import ConflictError, RequestError
from kgcomplete.model.inference import Review
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.model.wording import DECIDED, counted, listing
from kgcomplete.store.draft import Draft

log = logging.getLogger("kgcomplete")

_MOST_NAMED = 3


def check_decisions(draft: Draft, graph: Snapshot) -> None:
    """Refuses the draft's new decisions if they contradict others. `graph` already holds what they accept."""
    previous = draft.previous
    if not previous:
        return
    standing = draft.reviews
    new = {review.triple for review in draft.history[len(previous.history) :]} & standing.keys()
    if not new and draft.manifest.sources == previous.manifest.sources:
        return

    blocked: dict[Triple, Review] = {}  # New decisions that contradict earlier ones.
    in_the_way: dict[Triple, Review] = {}  # Those earlier ones.
    overtaken: list[Review] = []  # Earlier rejections of what the sources now imply.
    for rejection, facts in _contradictions(graph, standing, new):
        acceptances = [
            standing[fact] for fact in sorted(facts & standing.keys()) if standing[fact].decision == "accept"
        ]
        involved = [review for review in acceptances if not previous.sources_of(review.triple)]
        if rejection and not involved:
            if rejection.triple in new:
                cause = "is not a guess: the sources state or imply it"
                raise RequestError(f"'{sentence(graph, rejection.triple)}' {cause}. Change them, or mark a fact wrong.")
            overtaken.append(rejection)
        if rejection:
            involved.append(rejection)
        fresh = {review.triple: review for review in involved if review.triple in new}
        if fresh and len(involved) > 1:
            if len(fresh) == len(involved):
                both = listing(f"{review.decision} '{sentence(graph, review.triple)}'" for review in involved)
                raise RequestError(f"These decisions contradict each other: {both}.")
            blocked |= fresh
            in_the_way |= {review.triple: review for review in involved if review.triple not in new}

    if in_the_way:
        raise _conflict(graph, next(iter(blocked.values())), list(in_the_way.values()))
    if overtaken and not new:
        count = counted(len(overtaken), "rejected triple")
        log.warning(
            "The sources state or imply %s, and they prevail: %s.", count, decision_in_words(graph, overtaken[0])
        )


def _conflict(graph: Snapshot, blocked: Review, in_the_way: list[Review]) -> ConflictError:
    named = [decision_in_words(graph, review) for review in in_the_way[:_MOST_NAMED]]
    if len(in_the_way) > _MOST_NAMED:
        named.append(f"{len(in_the_way) - _MOST_NAMED:,} more")
    message = f"To {blocked.decision} '{sentence(graph, blocked.triple)}' contradicts an earlier decision"
    return ConflictError(f"{message}: {'; '.join(named)}.", in_the_way)


def decision_in_words(graph: Snapshot, review: Review) -> str:
    return (
        f"'{sentence(graph, review.triple)}' was {DECIDED[review.decision]} by {review.reviewer} on {review.time[:10]}"
    )


def _contradictions(
    graph: Snapshot, standing: dict[Triple, Review], new: set[Triple]
) -> Iterator[tuple[Review | None, frozenset[Triple]]]:
    """Each rejection with the asserted facts that imply its triple; then None with facts that clash or form a cycle."""
    rejected = [triple for triple, review in standing.items() if review.decision == "reject"]
    for triple, facts in grounds(graph, rejected).items():
        yield standing[triple], facts

    accepted = [triple for triple, review in standing.items() if review.decision == "accept"]
    newly_accepted = [triple for triple in accepted if triple in new]
    if newly_accepted and len(accepted) > 1:
        for proof in faults(graph):
            yield None, proof.leaves()
        reversed_placements = [(o, p, s) for s, p, o in newly_accepted if p in graph.settings.hierarchy_properties]
        for (o, p, s), facts in grounds(graph, reversed_placements).items():
            yield None, facts | {(s, p, o)}
