"""`predict`."""

from typing import BinaryIO

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.api.terms import PLACES, readable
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

    With no '?', rate the triple. A term is an <iri>, a prefixed name or CURIE, a label or a synonym.

    \b
      kgcomplete predict ex:lynx ex:habitat '?'
      kgcomplete predict '?' a Predator --top 20
    """
    if len(terms) != (0 if file else 3):
        raise click.UsageError("Give three terms, as in: predict ex:lynx a '?'. Or give --file.")
    kb = kb.pinned()
    questions = _read(file) if file else {1: (terms[0], terms[1], terms[2])}
    if format == "table":
        _print_for_people(kb, questions, top, is_file=bool(file))
        return
    wants_reasons = format == "json" and not file
    answers = kb.predict_all(questions.values(), top=top, strict=not file, reasons=wants_reasons)
    numbered = ((line, answer) for line, found in zip(questions, answers, strict=True) for answer in found)
    if format == "tsv":
        print_table(_HEADER, ((line, *answer.triple, answer.confidence) for line, answer in numbered), format)
    else:
        header = (*_HEADER, "reason") if wants_reasons else _HEADER
        rows = ((line, *answer.triple, answer.confidence, answer.reason) for line, answer in numbered)
        print_json([dict(zip(header, row, strict=False)) for row in rows])


def _print_for_people(kb: KnowledgeBase, questions: dict[int, tuple[str, str, str]], top: int, is_file: bool) -> None:
    from kgcomplete.answering.predict import with_reasons
    from kgcomplete.api.listing import narrowest

    generation = kb.generation
    answers = kb.predict_all(questions.values(), top=top, strict=not is_file)
    answers = with_reasons(generation, [narrowest(generation.snapshot, found) or found for found in answers])
    rows = [
        (line, *(readable(generation, term) for term in answer.triple), _rounded(answer.confidence), answer.reason)
        for line, found in zip(questions, answers, strict=True)
        for answer in found
    ]
    first = 0 if is_file else 1  # A single question needs no number.
    print_table((*_HEADER, "reason")[first:], (row[first:] for row in rows))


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
