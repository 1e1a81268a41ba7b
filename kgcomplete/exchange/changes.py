"""What was added, removed or rescored since an earlier export, and why."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyoxigraph as ox

from kgcomplete.exchange.returned import name_of, read_exported
from kgcomplete.exchange.selection import Selection
from kgcomplete.exchange.tables import LABEL_COLUMNS, LINE_WRITERS, TRIPLE_COLUMNS, as_cell, labeller
from kgcomplete.model.errors import InputError
from kgcomplete.model.terms import Triple
from kgcomplete.model.vocabulary import ASSERTED, ENTAILED


def write_changes(selection: Selection, since: str | Path | bytes, format: str) -> Iterator[str]:
    table = Path(since) if isinstance(since, str) else since
    earlier: dict[Triple, float] = {}
    for line, triple, cell in read_exported(table, "confidence", never="change"):
        try:
            confidence = float(cell.replace(",", "."))
            if not 0 <= confidence <= 1:
                raise ValueError
        except ValueError:
            raise InputError(name_of(table), f"the confidence {cell[:60]!r} is not from 0 to 1.", line) from None
        if confidence >= (selection.filters.min_confidence or 0) and selection.filters.predicate in (None, triple[1]):
            earlier[triple] = confidence
    return map(LINE_WRITERS[format], _rows(selection, earlier))


def _rows(selection: Selection, earlier: dict[Triple, float]) -> Iterator[Sequence[str]]:
    generation = selection.generation
    label = labeller(generation)

    def row(triple: Triple, now: float | None, before: float | None, change: str, why: str) -> Sequence[str]:
        numbers = ("" if number is None else f"{number:.2f}" for number in (now, before))
        return *triple, *numbers, change, as_cell(why), *map(label, triple)

    yield *TRIPLE_COLUMNS, "confidence", "earlier_confidence", "change", "why", *LABEL_COLUMNS
    for guess in selection:
        before = earlier.pop(guess.triple, None)
        if before != guess.confidence:
            yield row(guess.triple, guess.confidence, before, "added" if before is None else "rescored", guess.reason)

    rejected = {review.triple for review in generation.reviews if review.decision == "reject"}
    for triple, before in sorted(earlier.items()):
        kept = generation.inferences.get(triple)
        why = "no longer believed"
        if kept:
            is_low = kept.confidence < (selection.filters.min_confidence or 0)
            why = f"{why}: below the threshold" if is_low else "now follows from another guess"
        elif tier := _tier(generation.database, triple):
            why = f"now {tier}"
        elif triple in rejected:
            why += ": rejected in review"
        elif refusal := generation.inferences.refusal(triple):
            why += f": {refusal.why}"
        yield row(triple, kept.confidence if kept else None, before, "removed", why)


def _tier(database: ox.Store, triple: Triple) -> str | None:
    for tier, graph in (("asserted", ASSERTED), ("entailed", ENTAILED)):
        if next(ox.parse(f"{' '.join(triple)} {graph} .", ox.RdfFormat.N_QUADS)) in database:
            return tier
    return None
