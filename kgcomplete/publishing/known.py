"""The known graph of a draft: what its sources state, what was accepted, and what follows."""

import logging
import os
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from kgcomplete.deduction import deduce, has_clashes
from kgcomplete.deduction.checkpoint import Checkpoint
from kgcomplete.deduction.theory import Theory, known_checkpoint
from kgcomplete.model.document import DEFAULT_GRAPH
from kgcomplete.model.inference import Review
from kgcomplete.model.settings import Settings
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.triples import Ids, Terms, Triples, distinct
from kgcomplete.model.vocabulary import CONCLUDED_IN_SKOS
from kgcomplete.store import arrays
from kgcomplete.store.draft import Draft
from kgcomplete.store.facts import save_graph
from kgcomplete.store.generation import Generation
from kgcomplete.store.manifest import CHECKPOINT, GRAPH, TERMS, Manifest

log = logging.getLogger("kgcomplete")

# So many facts may follow: a fixed number, and more for each asserted one. Real ontologies entail under ten each.
_ALWAYS_ALLOWED = 5_000_000
_ALLOWED_EACH = 50


class _Statements(NamedTuple):
    """Ids are places in `names`."""

    names: list[Term]
    triples: Triples
    named: Ids  # The quads of those that lie in a named graph.

    @classmethod
    def of(cls, names: list[Term], quads: Ids) -> "_Statements":
        return cls(names, quads[:, :3], quads[quads[:, 3] != DEFAULT_GRAPH])


class _Premises(NamedTuple):
    """Everything that the graph depends on."""

    settings: Settings
    digests: set[str]
    accepted: set[Triple]

    @classmethod
    def of(cls, manifest: Manifest, reviews: Iterable[Review]) -> "_Premises":
        accepted = {review.triple for review in reviews if review.decision == "accept"}
        return cls(manifest.settings, manifest.digests, accepted)

    def extend(self, earlier: "_Premises") -> bool:
        return self.digests >= earlier.digests and self.accepted >= earlier.accepted


def known_graph(draft: Draft) -> Snapshot:
    """Deduced anew only if the sources, the settings or the accepted triples changed. It is saved in the draft."""
    manifest, base = draft.manifest, draft.base
    premises = _Premises.of(manifest, draft.reviews.values())
    unread = {source.digest: source for source in manifest.sources.values()}
    stated: list[_Statements] = []
    background: list[_Statements] = []
    earlier_terms: list[Term] = []
    checkpoint = None
    if base:
        earlier = _Premises.of(base.manifest, base.reviews)
        if premises == earlier:
            draft.keep(TERMS, GRAPH, CHECKPOINT)
            base.snapshot.remember(known_checkpoint, _checkpoint(base))
            return base.snapshot
        if premises.extend(earlier):  # The previous graph stands for all its sources, however many, and is sorted.
            unread = {digest: source for digest, source in unread.items() if digest not in earlier.digests}
            stated, background = _statements_of(base)
            earlier_terms, checkpoint = base.terms, _checkpoint(base)

    accepted = _still_attached(draft, premises.accepted)
    mentioned = dict.fromkeys(chain(*accepted))
    for source in unread.values():
        parts = background if source.background else stated
        parts.append(_Statements.of(*draft.statements(source)))
        mentioned |= dict.fromkeys(parts[-1].names)
    concluded = [term for cause, term in CONCLUDED_IN_SKOS.items() if cause in mentioned]
    terms = Terms.of(chain(earlier_terms, mentioned, concluded))
    triples, named = _renumbered(stated, terms)
    asserted = distinct(np.concatenate([triples, terms.encode(accepted)]))
    # A store that an earlier release filled beyond the limit must stay writable.
    most = _ALWAYS_ALLOWED + _ALLOWED_EACH * len(asserted) + 2 * manifest.counts.get("entailed", 0)
    background_triples = distinct(_renumbered(background, terms)[0])
    stated.clear()  # Deduction needs the memory.
    background.clear()
    del mentioned, triples
    graph = deduce(terms, asserted, manifest.settings, background_triples, most=most, keep=True, earlier=checkpoint)
    if checkpoint := graph.derive(Theory.of).checkpoint():
        arrays.save(draft.folder / CHECKPOINT, checkpoint.arrays)
    manifest.may_clash = has_clashes(graph)
    if manifest.may_clash:
        log.warning("The known facts contradict each other. 'kgcomplete check' shows where.")

    save_graph(draft.folder, graph, named)
    manifest.user_graphs = tuple(terms[id] for id in np.unique(named[:, 3]))
    manifest.deduction = os.urandom(8).hex()
    return graph


def _statements_of(generation: Generation) -> tuple[list[_Statements], list[_Statements]]:
    """What it asserts, and its background."""
    saved, names = generation.arrays(GRAPH), generation.terms
    background = [_Statements(names, saved["background"], saved["named"][:0])] if len(saved["background"]) else []
    return [_Statements(names, saved["asserted"], saved["named"])], background


def _checkpoint(generation: Generation) -> Checkpoint | None:
    if CHECKPOINT not in generation.manifest.files:
        return None
    return Checkpoint(generation.snapshot.terms, generation.arrays(CHECKPOINT))


def _still_attached(draft: Draft, accepted: set[Triple]) -> list[Triple]:
    """A decision about a blank node waits while no source has that node."""
    absent = {term for triple in accepted for term in triple if term.startswith("_:")}
    for source in draft.manifest.sources.values():
        if absent and not source.background:
            absent.difference_update(draft.statements(source)[0])
    return [triple for triple in accepted if absent.isdisjoint(triple)]


def _renumbered(parts: list[_Statements], terms: Terms) -> tuple[Triples, Ids]:
    """All their triples, and all their quads in named graphs."""
    triples, named = [np.empty((0, 3), np.int32)], [np.empty((0, 4), np.int32)]
    for part in parts:
        ids = terms.ids(part.names)
        triples.append(ids.take(part.triples))
        named.append(ids.take(part.named))
    return np.concatenate(triples), np.concatenate(named)
