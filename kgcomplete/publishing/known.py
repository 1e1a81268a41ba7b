"""The known graph of a draft: what its sources state, what was accepted, and what follows."""

import logging
import os
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from kgcomplete.deduction import deduce, has_clashes
from kgcomplete.model.document import DEFAULT_GRAPH
from kgcomplete.model.inference import Review
from kgcomplete.model.settings import Settings
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.triples import Ids, Terms, distinct
from kgcomplete.model.vocabulary import CONCLUDED_IN_SKOS
from kgcomplete.store.draft import Draft
from kgcomplete.store.facts import save_graph
from kgcomplete.store.manifest import GRAPH, TERMS, Manifest

log = logging.getLogger("kgcomplete")

# So many facts may follow: a fixed number, and more for each asserted one. Real ontologies entail under ten each.
_ALWAYS_ALLOWED = 5_000_000
_ALLOWED_EACH = 50


class _Premises(NamedTuple):
    """Everything that the graph depends on."""

    settings: Settings
    digests: set[str]
    accepted: set[Triple]

    @classmethod
    def of(cls, manifest: Manifest, reviews: Iterable[Review]) -> "_Premises":
        accepted = {review.triple for review in reviews if review.decision == "accept"}
        return cls(manifest.settings, manifest.digests, accepted)


def known_graph(draft: Draft) -> Snapshot:
    """Deduced anew only if the sources, the settings or the accepted triples changed. It is saved in the draft."""
    manifest = draft.manifest
    premises = _Premises.of(manifest, draft.reviews.values())
    if draft.base and premises == _Premises.of(draft.base.manifest, draft.base.reviews):
        draft.keep(TERMS, GRAPH)
        return draft.base.snapshot

    by_digest = {source.digest: source for source in manifest.sources.values()}
    stated = [draft.statements(source) for source in by_digest.values() if not source.background]
    background = [draft.statements(source) for source in by_digest.values() if source.background]
    accepted = _still_attached(premises.accepted, [names for names, _ in stated])
    terms = _dictionary([*accepted, *(names for names, _ in stated + background)])
    quads = _renumbered(stated, terms)
    asserted = distinct(np.concatenate([quads[:, :3], terms.encode(accepted)]))
    # A store that an earlier release filled beyond the limit must stay writable.
    most = _ALWAYS_ALLOWED + _ALLOWED_EACH * len(asserted) + 2 * manifest.counts.get("entailed", 0)
    background_triples = distinct(_renumbered(background, terms)[:, :3])
    graph = deduce(terms, asserted, manifest.settings, background_triples, most=most, keep=True)
    manifest.may_clash = has_clashes(graph)
    if manifest.may_clash:
        log.warning("The known facts contradict each other. 'kgcomplete check' shows where.")

    named = quads[quads[:, 3] != DEFAULT_GRAPH]
    save_graph(draft.folder, graph, named)
    manifest.user_graphs = tuple(terms[id] for id in np.unique(named[:, 3]))
    manifest.deduction = os.urandom(8).hex()
    return graph


def _dictionary(mentions: Iterable[Iterable[Term]]) -> Terms:
    mentioned = set(chain.from_iterable(mentions))
    concluded = [term for cause, term in CONCLUDED_IN_SKOS.items() if cause in mentioned]
    return Terms.of(chain(mentioned, concluded))


def _still_attached(accepted: set[Triple], mentioned: list[list[Term]]) -> list[Triple]:
    """A decision about a blank node waits while no source has that node."""
    absent = {term for triple in accepted for term in triple if term.startswith("_:")}
    if absent:
        absent.difference_update(*mentioned)
    return [triple for triple in accepted if absent.isdisjoint(triple)]


def _renumbered(documents: list[tuple[list[Term], Ids]], terms: Terms) -> Ids:
    parts = [np.empty((0, 4), np.int32)]
    for names, quads in documents:
        ids = np.append(terms.ids(names), np.int32(DEFAULT_GRAPH))  # The last place, since DEFAULT_GRAPH is -1.
        parts.append(ids[quads])
    return np.concatenate(parts)
