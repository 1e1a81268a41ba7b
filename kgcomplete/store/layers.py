"""The database that queries read, built in three layers that share their files: facts, guesses and a patch.

Small changes leave the first two as they are. The patch is always made anew from them and holds every change since,
so that queries and disk use stay the same however many writes there are. A layer is rebuilt once its patch is large.
"""

import logging
from dataclasses import dataclass
from itertools import chain

import numpy as np

from kgcomplete.model.inference import Refusal
from kgcomplete.model.triples import Terms
from kgcomplete.model.vocabulary import PROVENANCE
from kgcomplete.model.wording import counted
from kgcomplete.store import arrays, database, inferences, provenance
from kgcomplete.store.admitted import Admitted
from kgcomplete.store.draft import Draft, hard_link
from kgcomplete.store.facts import Facts, load_terms
from kgcomplete.store.guesses import key_of
from kgcomplete.store.inferences import InferenceTable
from kgcomplete.store.manifest import CHANGED_INFERENCES, DATABASE, DERIVED, GRAPH, INFERENCES, TERMS
from kgcomplete.store.thresholds import percent

log = logging.getLogger("kgcomplete")

# Beside each layer's database lie the files that say what it holds.
_FACTS = f"{DERIVED}/facts"
_FACT_TERMS, _FACT_GRAPH = f"{_FACTS}.txt", f"{_FACTS}.npz"
_GUESSES = f"{DERIVED}/guesses"
_GUESS_KEYS = f"{_GUESSES}.npz"
_QUADS_A_GUESS = 15  # On average, with its provenance.
_FEWEST_TO_ANNOUNCE = 20_000  # Fewer triples or guesses are written before anyone has read the line.


@dataclass(frozen=True)
class _Patch:
    """N-Quads. The removed go first."""

    added: bytes = b""
    removed: bytes = b""

    def __add__(self, other: "_Patch") -> "_Patch":
        return _Patch(self.added + other.added, self.removed + other.removed)


def write_database(draft: Draft, terms: Terms, admitted: Admitted, refusals: list[Refusal]) -> None:
    """From the draft's graph, which has these terms, and these guesses."""
    fact_patch = _patch_facts(draft, terms)
    if fact_patch is None:
        _build_facts(draft, terms)
    refused = {key_of(refusal): refusal for refusal in refusals}
    # The layer of guesses lies on that of facts, and so is rebuilt with it.
    guess_patch = None if fact_patch is None else _patch_guesses(draft, admitted, refused)
    if guess_patch is None:
        _build_guesses(draft, admitted, refused)
    patch = (fact_patch or _Patch()) + (guess_patch or _Patch())
    database.patch(draft.folder / DATABASE, draft.folder / _GUESSES, patch.added, patch.removed)
    confidences = np.unique(admitted.guesses.confidences[admitted.owners])
    draft.manifest.confidences = tuple(map(percent, confidences.tolist()))


def _is_small(changes: int, size: int) -> bool:
    """Whether patching a layer of this size beats building it anew."""
    return changes <= 500 + size / 50


def _patch_facts(draft: Draft, terms: Terms) -> _Patch | None:
    """Keeps the layer of facts, and returns what has changed since it was built. None if that is too much."""
    if not draft.base:
        return None
    patch = _Patch()
    if draft.manifest.deduction != draft.manifest.indexed_deduction:
        facts = Facts.load(terms, draft.folder / GRAPH)
        old_graph = draft.base.folder / _FACT_GRAPH
        added, removed = facts.since(Facts.load(load_terms(draft.base.folder / _FACT_TERMS, old_graph), old_graph))
        above = _QUADS_A_GUESS * draft.base.counts["inferred"]  # They would have to be written again too.
        if not _is_small(len(added) + len(removed), len(facts) + above):
            return None
        patch = _Patch(b"".join(chain(*added.nquads())), b"".join(chain(*removed.nquads())))
    draft.keep(_FACTS)
    return patch


def _build_facts(draft: Draft, terms: Terms) -> None:
    folder = draft.folder
    facts = Facts.load(terms, folder / GRAPH)
    if len(facts) > _FEWEST_TO_ANNOUNCE:
        log.info("Indexing %s, with those that they entail", counted(len(facts), "triple"))
    database.build(folder / _FACTS, None, *facts.nquads())
    hard_link(folder / TERMS, folder / _FACT_TERMS)
    hard_link(folder / GRAPH, folder / _FACT_GRAPH)
    draft.manifest.indexed_deduction = draft.manifest.deduction


def _patch_guesses(draft: Draft, admitted: Admitted, refused: dict[int, Refusal]) -> _Patch | None:
    """Likewise for the layer of guesses, which also describes the runs. Their keys tell which guesses have changed."""
    if not draft.base or draft.manifest.runs != draft.base.runs:
        return None
    held = draft.base.arrays(_GUESS_KEYS)
    new_places = np.flatnonzero(~np.isin(admitted.keys, held["inferences"], assume_unique=True)).tolist()
    gone = np.setdiff1d(held["inferences"], admitted.keys, assume_unique=True).tolist()
    held_refusals = set(held["refusals"].tolist())
    new_refusals = {key: refusal for key, refusal in refused.items() if key not in held_refusals}
    if not _is_small(len(new_places) + len(gone) + len(new_refusals), len(admitted)):
        return None
    draft.keep(_GUESSES, INFERENCES)
    new = {admitted.keys.item(place): admitted[place] for place in new_places}
    gone_refusals = held_refusals - refused.keys()
    if new or gone or new_refusals or gone_refusals:
        inferences.write(draft.folder / CHANGED_INFERENCES, new.items(), new_refusals, [*gone, *gone_refusals])
    old = map(InferenceTable(draft.base.folder / INFERENCES).with_key, gone)
    return _Patch(b"".join(provenance.quads(new.values())), b"".join(provenance.quads(old)))


def _build_guesses(draft: Draft, admitted: Admitted, refused: dict[int, Refusal]) -> None:
    folder = draft.folder
    keys = admitted.keys
    if len(admitted) > _FEWEST_TO_ANNOUNCE:
        log.info("Writing %s, with those that follow from others", counted(len(admitted), "guess"))
    arrays.save(folder / _GUESS_KEYS, {"inferences": keys, "refusals": np.array(list(refused), np.int64)})
    by_key = ((keys.item(place), admitted[place]) for place in keys.argsort().tolist())
    inferences.write(folder / INFERENCES, by_key, refused)
    parts = []
    if draft.manifest.runs:
        from kgcomplete.store.activities import describe_runs  # Any other write is spared importing rdflib.

        runs = provenance.nquads(describe_runs(draft.manifest.runs.values()), PROVENANCE)
        parts = [chain([runs], provenance.quads(admitted))]
    database.build(folder / _GUESSES, folder / _FACTS, *parts)
