"""`probability`."""

import logging
from pathlib import Path
from typing import BinaryIO

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.cli.options import format_option, name_of, print_json, print_table, read_lines, with_kb
from kgcomplete.model.answer import Answer, Grounds, UnknownNameError
from kgcomplete.model.errors import InputError, RequestError

log = logging.getLogger("kgcomplete")


@click.command()
@click.argument("questions", nargs=-1, metavar="'(D | C)'...")
@click.option("--file", type=click.File("rb"), help="Read one question a line.")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw the concepts as boxes, in SVG.")
@format_option("table", "tsv", "json")
@with_kb
def probability(
    kb: KnowledgeBase, questions: tuple[str, ...], file: BinaryIO | None, plot: Path | None, format: str
) -> None:
    """Estimate and bound the share of C that is D.

    The bounds follow from the axioms and the stated shares. The estimate comes from the fitted models.

    \b
      kgcomplete probability '(Predator | Mammal)'
      kgcomplete probability '(CheesyPizza | Food and eatWith some IceCream)'
    """
    if not questions and not file:
        raise click.UsageError("Give a question, such as '(ex:Cat | ex:Mammal)', or --file.")
    kb = kb.pinned()
    answers = [*map(kb.probability, questions), *(_answer_file(kb, file) if file else ())]
    if plot:
        plot.write_text(kb.plot(*(answer.query for answer in answers)), encoding="utf-8")
    if format == "json":
        print_json(answers)
    else:
        print_answers(answers, format)


def _answer_file(kb: KnowledgeBase, file: BinaryIO) -> list[Answer]:
    answers = []
    for number, line in read_lines(file).items():
        try:
            if not line.startswith("#"):
                answers.append(kb.probability(line))
        except UnknownNameError as error:
            note = f"{name_of(file)}:{number}: {error}"
            answers.append(Answer(" ".join(line.split()), None, 0.0, 1.0, False, 0.0, None, None, (note,)))
        except RequestError as error:
            raise InputError(name_of(file), str(error), number) from None
    return answers


def print_answers(answers: list[Answer], format: str = "table") -> None:
    if format == "table":
        print_table(["question", "estimate", "bounds", "known instances"], map(_for_people, answers))
    else:
        header = ["query", "estimate", "lower", "upper", "bounds", "spread_from", "spread_to", "counted", "sample"]
        print_table(header, map(_for_programs, answers), format)
    for note in dict.fromkeys(note for answer in answers for note in answer.notes):
        log.warning(note)


def _for_people(answer: Answer) -> list[str]:
    estimate = "none" if answer.estimate is None else f"{answer.estimate:.3g}"
    if answer.spread and len(ends := dict.fromkeys(f"{end:.3g}" for end in answer.spread)) > 1:
        estimate += f" (models give {' to '.join(ends)})"
    bounds = f"{answer.lower:.4g} to {answer.upper:.4g}"
    if not answer.exact and answer.upper - answer.lower > 1e-4:
        bounds += ", or tighter"
    count = answer.counted
    return [answer.query, estimate, bounds, f"{round(count.share * count.size):,} of {count.size:,}" if count else ""]


def _for_programs(answer: Answer) -> list[object]:
    return [
        *(answer.query, answer.estimate, answer.lower, answer.upper, "exact" if answer.exact else "outer"),
        *(answer.spread or (None, None)),
        *((answer.counted.share, answer.counted.size) if answer.counted else (None, None)),
    ]


def print_grounds(grounds: Grounds) -> None:
    """For `explain`."""
    answer = grounds.answer
    print_answers([answer])
    sections = {f"At least {answer.lower:.4g}": grounds.lower, f"At most {answer.upper:.4g}": grounds.upper}
    if answer.estimate is None:
        sections = {"The condition is empty": grounds.lower}
    for claim, conditionals in sections.items():
        click.echo(f"\n{claim}, because of:" if conditionals else f"\n{claim}, which needs no conditional.")
        for conditional in conditionals:
            click.echo(f"  {conditional}")
