"""The database that queries read, built in three layers that share their files: facts, guesses and a patch.

Small changes leave the first two as they are. The patch is always made anew from them and holds every change since,
so that queries and disk use stay the same however many writes there are. A layer is rebuilt once its patch is large.
"""

import logging
import shutil
from dataclasses import dataclass
from itertools import chain

import numpy as np

from kgcomplete.model.inference import Refusal
from kgcomplete.model.vocabulary import PROVENANCE
from kgcomplete.model.wording import counted
from kgcomplete.store import database, inferences
from kgcomplete.store.admitted import Admitted
from kgcomplete.store.draft import Draft, hard_link
from kgcomplete.store.facts import Facts
from kgcomplete.store.guesses import key_of
from kgcomplete.store.inferences import InferenceTable
from kgcomplete.store.manifest import DATABASE, DERIVED, GRAPH, INFERENCES, TERMS
from kgcomplete.store.thresholds import percent

log = logging.getLogger("kgcomplete")

# Beside each layer's database lie the files that say what it holds.
_FACTS = f"{DERIVED}/facts"
_FACT_TERMS, _FACT_GRAPH = f"{_FACTS}.txt", f"{_FACTS}.npz"
_GUESSES = f"{DERIVED}/guesses"
_GUESS_TABLE, _GUESS_RUNS = f"{_GUESSES}-table.sqlite", f"{_GUESSES}-runs.nq"
_FEWEST_TO_ANNOUNCE = 20_000  # Fewer triples or guesses are written before anyone has read the line.


@dataclass(frozen=True)
class _Patch:
    """N-Quads. The removed go first."""

    added: bytes = b""
    removed: bytes = b""

    def __add__(self, other: "_Patch") -> "_Patch":
        return _Patch(self.added + other.added, self.removed + other.removed)


def write_database(draft: Draft, admitted: Admitted, refusals: list[Refusal]) -> None:
    """From the draft's graph and these guesses."""
    fact_patch = _patch_facts(draft)
    if fact_patch is None:
        _build_facts(draft)
    patch = fact_patch or _Patch()
    top_layer = _FACTS
    if draft.manifest.runs:
        refused = {key_of(refusal): refusal for refusal in refusals}
        # The layer of guesses lies on that of facts, and so is rebuilt with it.
        guess_patch = None if fact_patch is None else _patch_guesses(draft, admitted, refused)
        if guess_patch is None:
            _build_guesses(draft, admitted, refused)
        else:
            patch += guess_patch
        top_layer = _GUESSES
    else:
        inferences.update(draft.folder / INFERENCES, added=(), removed=(), refused={})
    parts = [[patch.added]] if patch.added else []
    database.write(draft.folder / DATABASE, draft.folder / top_layer, *parts, removed=patch.removed)
    confidences = np.unique(admitted.guesses.confidences[admitted.owners])
    draft.manifest.confidences = tuple(map(percent, confidences.tolist()))


def _is_small(changes: int, size: int) -> bool:
    """Whether patching a layer of this size beats building it anew."""
    return changes <= 500 + size / 50


def _patch_facts(draft: Draft) -> _Patch | None:
    """Keeps the layer of facts, and returns what has changed since it was built. None if that is too much."""
    if not draft.base:
        return None
    patch = _Patch()
    if draft.manifest.deduction != draft.manifest.indexed_deduction:
        facts = Facts.load(draft.folder / TERMS, draft.folder / GRAPH)
        added, removed = facts.since(Facts.load(draft.base.folder / _FACT_TERMS, draft.base.folder / _FACT_GRAPH))
        if not _is_small(len(added) + len(removed), len(facts)):
            return None
        patch = _Patch(b"".join(chain(*added.nquads())), b"".join(chain(*removed.nquads())))
    draft.keep(_FACTS)
    return patch


def _build_facts(draft: Draft) -> None:
    folder = draft.folder
    facts = Facts.load(folder / TERMS, folder / GRAPH)
    if len(facts) > _FEWEST_TO_ANNOUNCE:
        log.info("Indexing %s, with those that they entail", counted(len(facts), "triple"))
    database.write(folder / _FACTS, None, *facts.nquads())
    hard_link(folder / TERMS, folder / _FACT_TERMS)
    hard_link(folder / GRAPH, folder / _FACT_GRAPH)
    draft.manifest.indexed_deduction = draft.manifest.deduction


def _patch_guesses(draft: Draft, admitted: Admitted, refused: dict[int, Refusal]) -> _Patch | None:
    """Likewise for the layer of guesses. The keys in its table of inferences tell what has changed."""
    from kgcomplete.store import provenance  # A load without guesses is spared importing rdflib.

    if not draft.base or _GUESS_TABLE not in draft.base.manifest.files:
        return None
    folder = draft.folder
    layer = InferenceTable(draft.base.folder / _GUESS_TABLE)
    held = np.fromiter(layer.keys("inferences"), np.int64)
    new_places = np.flatnonzero(~np.isin(admitted.keys, held)).tolist()
    gone_keys = held[~np.isin(held, admitted.keys)].tolist()
    if not _is_small(len(new_places) + len(gone_keys), len(admitted)):
        return None
    draft.keep(_GUESSES)
    new = {admitted.keys.item(place): admitted[place] for place in new_places}
    if new or gone_keys or refused.keys() != set(layer.keys("refusals")):
        shutil.copyfile(folder / _GUESS_TABLE, folder / INFERENCES)
        inferences.update(folder / INFERENCES, new.items(), gone_keys, refused)
    else:
        hard_link(folder / _GUESS_TABLE, folder / INFERENCES)
    runs = _run_quads(draft)
    old_runs = set((folder / _GUESS_RUNS).read_bytes().splitlines(keepends=True))
    added = chain(runs - old_runs, provenance.quads(new.values()))
    removed = chain(old_runs - runs, provenance.quads(map(layer.with_key, gone_keys)))
    return _Patch(b"".join(added), b"".join(removed))


def _build_guesses(draft: Draft, admitted: Admitted, refused: dict[int, Refusal]) -> None:
    from kgcomplete.store import provenance

    folder = draft.folder
    keys = admitted.keys
    runs = _run_quads(draft)
    if len(admitted) > _FEWEST_TO_ANNOUNCE:
        log.info("Writing %s, with those that follow from others", counted(len(admitted), "guess"))
    by_key = ((keys.item(place), admitted[place]) for place in keys.argsort().tolist())
    inferences.update(folder / INFERENCES, by_key, (), refused)
    database.write(folder / _GUESSES, folder / _FACTS, chain(runs, provenance.quads(admitted)), compact=bool(admitted))
    hard_link(folder / INFERENCES, folder / _GUESS_TABLE)
    (folder / _GUESS_RUNS).write_bytes(b"".join(sorted(runs)))


def _run_quads(draft: Draft) -> set[bytes]:
    from kgcomplete.store import provenance

    described = provenance.describe_runs(draft.manifest.runs.values())
    return {provenance.nquads([triple], PROVENANCE) for triple in described}
