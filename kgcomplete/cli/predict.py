"""`predict`."""

from typing import BinaryIO

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.api.terms import PLACES, shown
from kgcomplete.cli.options import format_option, name_of, print_json, print_table, read_lines, with_kb
from kgcomplete.model.errors import InputError

_HEADER = ("question", *PLACES, "confidence")


@click.command()
@click.argument("terms", nargs=-1, metavar="S P O")
@click.option("--file", type=click.File("rb"), help="One tab-separated question a line.")
@click.option("--top", type=int, default=10, help="Answers to each question.")
@format_option("table", "tsv", "json")
@with_kb
def predict(kb: KnowledgeBase, terms: tuple[str, ...], file: BinaryIO | None, top: int, format: str) -> None:
    """List the best new answers for the term that is '?'.

    With no '?', rate the triple. A term is an <iri>, a prefixed name or a label.

    \b
      kgcomplete predict ex:lynx ex:habitat '?'
      kgcomplete predict '?' a Predator --top 20
    """
    if len(terms) != (0 if file else 3):
        raise click.UsageError("Give three terms, as in: predict ex:lynx a '?'. Or give --file.")
    kb = kb.pinned()
    questions = _read(file) if file else {1: (terms[0], terms[1], terms[2])}
    answers = kb.predict_all(questions.values(), top=top, strict=not file)
    rows = (
        (line, *each.triple, each.confidence) for line, found in zip(questions, answers, strict=True) for each in found
    )
    if format == "json":
        print_json([dict(zip(_HEADER, row, strict=True)) for row in rows])
    elif format == "tsv":
        print_table(_HEADER, rows, format)
    else:
        first = 0 if file else 1  # A single question needs no number.
        named = ((line, *(shown(kb.generation, term) for term in (s, p, o)), _rounded(c)) for line, s, p, o, c in rows)
        print_table(_HEADER[first:], (row[first:] for row in named))


def _rounded(confidence: float) -> str:
    return f"{confidence:.2f}" if confidence >= 0.005 else "<0.01"


def _read(file: BinaryIO) -> dict[int, tuple[str, str, str]]:
    questions = {}
    for number, line in read_lines(file).items():
        match line.split("\t"):
            case [s, p, o]:
                questions[number] = s.strip(), p.strip(), o.strip()
            case _:
                raise InputError(name_of(file), "a question is three terms with tabs between them.", number)
    return questions
