"""The database that queries read, built in three layers that share their files: facts, guesses and a patch.

Small changes leave the first two as they are. The patch is always made anew from them and holds every change since,
so that queries and disk use stay the same however many writes there are. A layer is rebuilt once its patch is large.
"""

import logging
import shutil
from collections.abc import Iterable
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

log = logging.getLogger("kgcomplete")

# Beside each layer's database lie the files that say what it holds.
_FACTS = f"{DERIVED}/facts"
_FACT_FILES = f"{_FACTS}.txt", f"{_FACTS}.npz"
_GUESSES = f"{DERIVED}/guesses"
_GUESS_TABLE, _GUESS_RUNS = f"{_GUESSES}-table.sqlite", f"{_GUESSES}-runs.nq"
WORTH_A_WORD = 20_000  # Fewer triples or guesses take too little time to report progress.

#: The N-Quads to add, and those to remove first.
_Patch = tuple[Iterable[bytes], Iterable[bytes]]
_NO_PATCH: _Patch = (), ()


def index(draft: Draft, admitted: Admitted, refused: list[Refusal]) -> None:
    facts = _facts_layer(draft)
    if draft.manifest.runs:
        start, guesses = _GUESSES, _guesses_layer(draft, admitted, refused, facts is not None)
    else:
        start, guesses = _FACTS, None
        inferences.update(draft.folder / INFERENCES, (), (), {})
    added, removed = (b"".join(chain(*lines)) for lines in zip(facts or _NO_PATCH, guesses or _NO_PATCH, strict=True))
    database.write(draft.folder / DATABASE, draft.folder / start, *[[added]] * bool(added), removed=removed)


def _is_small(changes: int, size: int) -> bool:
    return changes <= 500 + size / 50


def _facts_layer(draft: Draft) -> _Patch | None:
    """None if the layer is new."""
    folder = draft.folder
    if draft.base and (folder / GRAPH).samefile(draft.base.folder / _FACT_FILES[1]):
        draft.keep(_FACTS)
        return _NO_PATCH
    facts = Facts.load(folder / TERMS, folder / GRAPH)
    if draft.base:
        added, removed = facts.since(Facts.load(*(draft.base.folder / name for name in _FACT_FILES)))
        if _is_small(len(added) + len(removed), len(facts)):
            draft.keep(_FACTS)
            return chain(*added.nquads()), chain(*removed.nquads())
    if len(facts) > WORTH_A_WORD:
        log.info("Indexing %s, with those that they entail", counted(len(facts), "triple"))
    database.write(folder / _FACTS, None, *facts.nquads())
    for name, copy in zip((TERMS, GRAPH), _FACT_FILES, strict=True):
        hard_link(folder / name, folder / copy)
    return None


def _guesses_layer(draft: Draft, admitted: Admitted, refusals: list[Refusal], same_facts: bool) -> _Patch | None:
    """Also writes the table of inferences, whose keys tell what has changed. None if the layer is new."""
    from kgcomplete.store import provenance  # A load without guesses is spared importing rdflib.

    folder, keys, refused = draft.folder, admitted.keys, {key_of(refusal): refusal for refusal in refusals}
    runs = {provenance.nquads([t], PROVENANCE) for t in provenance.describe_runs(draft.manifest.runs.values())}
    if same_facts and draft.base and _GUESS_TABLE in draft.base.manifest.files:
        old = InferenceTable(draft.base.folder / _GUESS_TABLE)
        held = np.fromiter(old.keys("inferences"), np.int64)
        new, went = np.flatnonzero(~np.isin(keys, held)), held[~np.isin(held, keys)].tolist()
        if _is_small(len(new) + len(went), len(admitted)):
            draft.keep(_GUESSES)
            came = {keys.item(n): admitted[n] for n in new.tolist()}
            if came or went or refused.keys() != set(old.keys("refusals")):
                shutil.copyfile(folder / _GUESS_TABLE, folder / INFERENCES)
                inferences.update(folder / INFERENCES, came.items(), went, refused)
            else:
                hard_link(folder / _GUESS_TABLE, folder / INFERENCES)
            old_runs = set((folder / _GUESS_RUNS).read_bytes().splitlines(keepends=True))
            return (
                chain(runs - old_runs, provenance.quads(came.values())),
                chain(old_runs - runs, provenance.quads(map(old.with_key, went))),
            )
    if len(admitted) > WORTH_A_WORD:
        log.info("Writing %s, with those that follow from others", counted(len(admitted), "guess"))
    inferences.update(folder / INFERENCES, ((keys.item(n), admitted[n]) for n in keys.argsort().tolist()), (), refused)
    quads = chain(runs, provenance.quads(admitted))
    database.write(folder / _GUESSES, folder / _FACTS, quads, compact=bool(admitted))
    hard_link(folder / INFERENCES, folder / _GUESS_TABLE)
    (folder / _GUESS_RUNS).write_bytes(b"".join(sorted(runs)))
    return None
