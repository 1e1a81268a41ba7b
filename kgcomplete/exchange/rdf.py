"""Guesses in the line syntaxes of RDF, described as the store describes them."""

from collections.abc import Iterator

from kgcomplete.exchange.selection import Selection
from kgcomplete.model.terms import Triple
from kgcomplete.model.vocabulary import INFERRED, PROVENANCE, TYPE, term
from kgcomplete.store.provenance import describe, describe_runs, lines

_REIFICATION = {TYPE, *map(term, ("rdf:subject", "rdf:predicate", "rdf:object"))}
_REIFIES = term("rdf:reifies")


def about_runs(selection: Selection) -> list[Triple]:
    return describe_runs(selection.generation.runs.values())


def write_ntriples(selection: Selection) -> Iterator[str]:
    return (f"{' '.join(guess.triple)} .\n" for guess in selection)


def write_nquads(selection: Selection) -> Iterator[str]:
    claim, note = "." if selection.accepted else f"{INFERRED} .", f"{PROVENANCE} ."
    yield lines(about_runs(selection), note)
    for guess in selection:
        yield f"{' '.join(guess.triple)} {claim}\n{lines(describe(guess), note)}"


def write_reified(selection: Selection) -> Iterator[str]:
    yield lines(about_runs(selection))
    for guess in selection:
        yield lines(describe(guess))


def write_rdf12(selection: Selection) -> Iterator[str]:
    yield lines(about_runs(selection))
    for guess in selection:
        notes = [note for note in describe(guess) if note[1] not in _REIFICATION]
        yield f"{notes[0][0]} {_REIFIES} <<( {' '.join(guess.triple)} )>> .\n{lines(notes)}"
