"""`erase`: no trace of what was unloaded stays on disk."""

import gc
import time
from dataclasses import dataclass

from kgcomplete.api.encoder import prepare_encoder
from kgcomplete.api.training import train_again
from kgcomplete.model.errors import StoreError
from kgcomplete.model.inference import Review, standing
from kgcomplete.model.terms import Term, is_resource
from kgcomplete.model.vocabulary import BUILT_IN, WELL_KNOWN_PREFIXES
from kgcomplete.model.wording import counted, listing
from kgcomplete.publishing.publish import publishing
from kgcomplete.publishing.redaction import without_reason
from kgcomplete.store.claims import drop_claims
from kgcomplete.store.directory import Store
from kgcomplete.store.draft import Draft

READER_WAIT = 30.0  # Seconds. A server lets go of an old generation as soon as its requests are answered.


@dataclass(frozen=True, repr=False)
class Erased:
    decisions: int  # Those about what has left the sources.
    retrained: tuple[str, ...]  # The tasks whose models had seen what was unloaded.

    def __repr__(self) -> str:
        sentences = ["Nothing that was unloaded is on disk any more."]
        if self.decisions:
            sentences.append(f"Removed {counted(self.decisions, 'decision')} about it.")
        if self.retrained:
            sentences.append(f"Learned {listing(self.retrained)} again.")
        return " ".join(sentences)


def erase(store: Store) -> Erased:
    """The reviews go first, since accepted facts are learned from. If it is interrupted, running it again finishes."""
    prepare_encoder(store.current())
    with publishing(store) as draft:
        removed = _erase_reviews(draft)
        runs = [run for run in draft.manifest.runs.values() if removed or not draft.manifest.has_sources_of(run)]
        for run in runs:
            draft.drop_learned(run.task)
        draft.drop_derived()
    lost = store.current().lost_runs
    train_again(store, lost)
    drop_claims(store.path)  # A hash can confirm a guess at what was unloaded.
    _wait_for_readers(store)
    return Erased(len(standing(removed)), tuple(run.task for run in lost))


def _erase_reviews(draft: Draft) -> list[Review]:
    """Returns those that went. The others lose their reasons, unless these come from a run on the present sources."""
    mentioned: set[Term] = set()
    for source in draft.manifest.sources.values():
        mentioned.update(draft.statements(source)[0])
    clean_runs = {run.id for run in draft.manifest.runs.values() if draft.manifest.has_sources_of(run)}
    last_decisions = {review.triple: review for review in draft.history if review.decision != "undo"}
    quoting = {triple for triple, review in last_decisions.items() if _quotes_unloaded(draft, review, mentioned)}
    kept, removed = [], []
    for review in draft.history:
        if review.triple in quoting or any(name not in mentioned for name in _names_in(review, draft)):
            removed.append(review)
        elif review.origin and review.origin.run not in clean_runs:
            kept.append(without_reason(review))
        else:
            kept.append(review)
    draft.history[:] = kept
    return removed


def _names_in(review: Review, draft: Draft) -> list[Term]:
    """Without a standard or classifying property, which a decision may use though no source does."""
    subject, predicate, value = review.triple
    settings = draft.manifest.settings
    names = [term for term in (subject, value, review.instead) if term and is_resource(term)]
    is_standard = predicate.startswith((*BUILT_IN, f"<{WELL_KNOWN_PREFIXES['skos']}"))
    if not is_standard and predicate not in settings.type_properties + settings.hierarchy_properties:
        names.append(predicate)
    return names


def _quotes_unloaded(draft: Draft, review: Review, mentioned: set[Term]) -> bool:
    """Whether it confirms a fact, or repeats a literal, that has left the sources. A reviewer's own literal stays."""
    assert draft.previous
    if review.decision == "right":
        return not draft.previous.sources_of(review.triple, background=True)
    is_from_sources = review.decision == "wrong" or review.origin is not None
    return is_from_sources and review.triple[2] not in mentioned


def _wait_for_readers(store: Store) -> None:
    deadline = time.monotonic() + READER_WAIT
    gc.collect()
    store.remove_old()
    while store.old_generations():
        if time.monotonic() > deadline:
            raise StoreError("A running program still reads an earlier state of the store. Stop it, and erase again.")
        time.sleep(0.2)
        store.remove_old()
