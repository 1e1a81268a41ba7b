"""Guesses in the line syntaxes of RDF, described as the store describes them."""

from collections.abc import Iterator

from kgcomplete.exchange.selection import Selection
from kgcomplete.model.inference import Inference
from kgcomplete.model.terms import Triple
from kgcomplete.model.vocabulary import INFERRED, PROVENANCE, TYPE, term
from kgcomplete.store.activities import describe_runs
from kgcomplete.store.provenance import describe, lines

_REIFICATION = {TYPE, *map(term, ("rdf:subject", "rdf:predicate", "rdf:object"))}
_REIFIES = term("rdf:reifies")


def about_runs(selection: Selection) -> list[Triple]:
    return describe_runs(selection.generation.runs.values())


def write_ntriples(selection: Selection) -> Iterator[str]:
    return (f"{' '.join(guess.triple)} .\n" for guess in selection)


def write_nquads(selection: Selection) -> Iterator[str]:
    after_guess = "." if selection.accepted else f"{INFERRED} ."
    after_note = f"{PROVENANCE} ."
    yield lines(about_runs(selection), after_note)
    for guess in selection:
        yield f"{' '.join(guess.triple)} {after_guess}\n{lines(describe(guess), after_note)}"


def write_reified(selection: Selection) -> Iterator[str]:
    yield lines(about_runs(selection))
    for guess in selection:
        yield _stated(selection, guess) + lines(describe(guess))


def write_rdf12(selection: Selection) -> Iterator[str]:
    yield lines(about_runs(selection))
    for guess in selection:
        notes = [note for note in describe(guess) if note[1] not in _REIFICATION]
        reifier = notes[0][0]
        yield f"{_stated(selection, guess)}{reifier} {_REIFIES} <<( {' '.join(guess.triple)} )>> .\n{lines(notes)}"


def _stated(selection: Selection, guess: Inference) -> str:
    """An accepted fact is stated. A guess is only spoken of, so that merging the file never asserts it."""
    return f"{' '.join(guess.triple)} .\n" if selection.accepted else ""
