"""`probability`."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.cli.options import format_option, name_of, print_json, print_table, read_lines, with_kb
from kgcomplete.model.answer import Answer, Basis, Grounds, rounded
from kgcomplete.model.errors import RequestError

log = logging.getLogger("kgcomplete")


@click.command()
@click.argument("questions", nargs=-1, metavar="'(D | C)'...")
@click.option("--file", type=click.File("rb"), help="Read one question a line.")
@click.option("--plausible", is_flag=True, help="Give the share in the world: count guesses and expected gaps too.")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw the concepts as boxes, in SVG.")
@format_option("table", "tsv", "json")
@with_kb
def probability(
    kb: KnowledgeBase,
    questions: tuple[str, ...],
    file: BinaryIO | None,
    plausible: bool,
    plot: Path | None,
    format: str,
) -> None:
    """Estimate and bound the share of C that is D.

    The estimate is the count where many members of C are known, and leans on the fitted boxes where few are. The
    bounds follow from the axioms and the stated shares.

    \b
      kgcomplete probability '(Predator | Mammal)'
      kgcomplete probability --plausible '(continent value Africa | Predator)'
      kgcomplete probability '(CheesyPizza | Food and eatWith some IceCream)'
    """
    if not questions and not file:
        raise click.UsageError("Give a question, such as '(ex:Cat | ex:Mammal)', or --file.")
    kb = kb.pinned()
    answers = [kb.probability(question, plausible=plausible) for question in questions]
    if file:
        answers += _answer_file(kb, file, plausible)
    if plot:
        plot.write_text(kb.plot(*(answer.query for answer in answers), plausible=plausible), encoding="utf-8")
    if format == "json":
        print_json(answers)
    else:
        print_answers(answers, format)


def _answer_file(kb: KnowledgeBase, file: BinaryIO, plausible: bool) -> list[Answer]:
    """A bad line gets a row without an estimate, so that rows and questions still pair up."""
    answers = []
    for number, line in read_lines(file).items():
        if line.startswith("#"):
            continue
        try:
            answers.append(kb.probability(line, plausible=plausible))
        except RequestError as error:
            answers.append(Answer(" ".join(line.split()), notes=(f"{name_of(file)}:{number}: {error}",)))
    return answers


def print_answers(answers: list[Answer], format: str = "table") -> None:
    if format == "table":
        columns = dict(_FOR_PEOPLE)
        if all(answer.likely_lower is None for answer in answers):
            del columns["likely"]
    else:
        columns = _FOR_PROGRAMS
    print_table(list(columns), ([cell(answer) for cell in columns.values()] for answer in answers), format)
    for note in dict.fromkeys(note for answer in answers for note in answer.notes):
        log.warning(note)


def _likely(answer: Answer) -> str:
    if answer.likely_lower is None or answer.likely_upper is None:
        return ""
    return f"{rounded(answer.likely_lower)} to {rounded(answer.likely_upper)}"


def _bounds(answer: Answer) -> str:
    bounds = f"{rounded(answer.lower)} to {rounded(answer.upper)}"
    is_narrowed = 1e-4 < answer.upper - answer.lower < 1
    return f"{bounds}, or tighter" if is_narrowed and not answer.exact else bounds


def _known(answer: Answer) -> str:
    count = answer.counted
    return f"{round(count.share * count.size):,} of {count.size:,}" if count else ""


_FOR_PEOPLE: dict[str, Callable[[Answer], object]] = {
    "question": lambda answer: answer.query,
    "estimate": lambda answer: "none" if answer.estimate is None else rounded(answer.estimate),
    "likely": _likely,
    "rests on": lambda answer: answer.basis,
    "bounds": _bounds,
    "known instances": _known,
}
_FOR_PROGRAMS: dict[str, Callable[[Answer], object]] = {
    "query": lambda answer: answer.query,
    "estimate": lambda answer: answer.estimate,
    "lower": lambda answer: answer.lower,
    "upper": lambda answer: answer.upper,
    "bounds": lambda answer: "exact" if answer.exact else "outer",
    "spread_from": lambda answer: answer.spread and answer.spread[0],
    "spread_to": lambda answer: answer.spread and answer.spread[1],
    "counted": lambda answer: answer.counted and answer.counted.share,
    "sample": lambda answer: answer.counted and answer.counted.size,
    "basis": lambda answer: answer.basis,
    "likely_lower": lambda answer: answer.likely_lower,
    "likely_upper": lambda answer: answer.likely_upper,
}


def print_grounds(grounds: Grounds) -> None:
    """For `explain`."""
    answer = grounds.answer
    print_answers([answer])
    sections = {f"At least {rounded(answer.lower)}": grounds.lower, f"At most {rounded(answer.upper)}": grounds.upper}
    if answer.basis == Basis.EMPTY:
        sections = {"The condition is empty": grounds.lower}
    for claim, conditionals in sections.items():
        click.echo(f"\n{claim}, because of:" if conditionals else f"\n{claim}, which needs no conditional.")
        for conditional in conditionals:
            click.echo(f"  {conditional}")
