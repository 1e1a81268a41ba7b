"""`doubts`."""

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.api.terms import PLACES, in_words, readable
from kgcomplete.cli.options import format_option, print_json, print_table, with_kb
from kgcomplete.exchange.tables import LINE_WRITERS, as_cell
from kgcomplete.methods import GUESSING_TASKS
from kgcomplete.model.doubt import Doubt
from kgcomplete.model.terms import Triple
from kgcomplete.model.wording import counted
from kgcomplete.store.generation import Generation

_COLUMNS = (*PLACES, "doubt", "instead", *(f"{name}_label" for name in (*PLACES, "instead")), "reason")
_FOR_PEOPLE = 20


@click.command()
@click.argument("about", required=False, metavar="[TERM]")
@click.option("--task", type=click.Choice(GUESSING_TASKS), help="Only facts of this kind.")
@click.option(
    "--top", type=click.IntRange(1), metavar="N", help=f"How many.  [default: {_FOR_PEOPLE} in a table, else all]"
)
@format_option("table", "tsv", "json")
@with_kb
def doubts(kb: KnowledgeBase, about: str | None, task: str | None, top: int | None, format: str) -> None:
    """List stated facts that are probably wrong.

    With a TERM, list those that mention it. Settle one with 'review wrong' or 'review right'.
    """
    from kgcomplete.api.doubts import select

    kb = kb.pinned()
    generation = kb.generation
    found = select(generation, kb.term(about) if about else None, task)
    if format == "table":
        _print_for_people(generation, found, top or _FOR_PEOPLE)
    elif format == "json":
        print_json([_record(generation, doubt) for doubt in found[:top]])
    else:
        lines = map(LINE_WRITERS["tsv"], [_COLUMNS, *(_cells(generation, doubt) for doubt in found[:top])])
        click.echo("".join(lines).encode(), nl=False)


def _print_for_people(generation: Generation, found: list[Doubt], top: int) -> None:
    rows = [
        (
            f"{doubt.doubt:.2f}",
            _fact(generation, doubt.triple),
            readable(generation, doubt.instead) if doubt.instead else "",
            doubt.reason,
        )
        for doubt in found[:top]
    ]
    if rows:
        print_table(("doubt", "fact", "instead", "reason"), rows)
    if len(found) > top:
        click.echo(f"These are {top:,} of {counted(len(found), 'doubt')}. --top lists more.", err=True)
    if not generation.runs:
        click.echo("So far only clashes were looked for. Run 'kgcomplete complete'.", err=True)
    elif not found:
        click.echo("No such fact is in doubt.", err=True)


def _fact(generation: Generation, triple: Triple) -> str:
    """A class expression is spelled out, since its blank node says nothing."""
    from kgcomplete.deduction import sentence

    return sentence(generation.snapshot, triple) if triple[2].startswith("_:") else in_words(generation, triple)


def _record(generation: Generation, doubt: Doubt) -> dict[str, object]:
    labels = [generation.label(term) if term else None for term in (*doubt.triple, doubt.instead)]
    return dict(zip(_COLUMNS, [*doubt.triple, doubt.doubt, doubt.instead, *labels, doubt.reason], strict=True))


def _cells(generation: Generation, doubt: Doubt) -> list[str]:
    labels = [generation.label(term) if term else "" for term in (*doubt.triple, doubt.instead)]
    return [*doubt.triple, f"{doubt.doubt:.2f}", doubt.instead or "", *map(as_cell, [*labels, doubt.reason])]
