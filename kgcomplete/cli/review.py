"""`review` and `history`."""

from collections import Counter
from pathlib import Path
from typing import Any, get_args

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.api.terms import in_words
from kgcomplete.cli.options import format_option, print_json, print_table, with_kb
from kgcomplete.model.errors import ConflictError
from kgcomplete.model.inference import Decision
from kgcomplete.model.wording import DECIDED


@click.command()
@click.argument("decision", type=click.Choice(get_args(Decision)), required=False)
@click.argument("triple", nargs=-1, metavar="[S P O]")
@click.option("--file", metavar="TABLE", help="An exported table, with a column 'decision' added.")
@click.option("--group", metavar="ID", help="Decide on all the guesses of a group that 'guesses' lists.")
@click.option("--instead", metavar="TERM", help="The object that a wrong fact should have.")
@click.option("--reviewer", metavar="NAME", help="Who decided.  [default: your login]")
@click.option("--sampled", is_flag=True, help="The guesses were drawn at random, so they measure precision.")
@click.option("--overrule", is_flag=True, help="Withdraw the decisions that are in the way.")
@with_kb
def review(
    kb: KnowledgeBase,
    decision: str | None,
    triple: tuple[str, ...],
    file: str | None,
    group: str | None,
    instead: str | None,
    **options: Any,
) -> None:
    """Decide on a guess or a stated fact, or undo that.

    An accepted guess becomes asserted, and a rejected one is never made again. A stated fact is wrong or right.
    """
    try:
        if file and not decision:
            _review_table(kb, Path(file), options)
        elif decision and group and not triple and not file:
            count = len(kb.review_group(decision, group, **options))
            click.echo(f"{DECIDED[decision].capitalize()} {count:,} guesses.")
        elif decision and len(triple) == 3 and not file and not group:
            before = kb.generation  # It has the same labels, and is loaded by then.
            made = kb.review(decision, *triple, instead=instead, **options)
            done = f"Undid the decision to {made.decision}" if decision == "undo" else DECIDED[decision].capitalize()
            click.echo(f"{done} {in_words(before, made.triple)}")
        else:
            raise click.UsageError("Give a decision and three terms, or --file.")
    except ConflictError as conflict:
        raise click.ClickException(f"{conflict} Add --overrule to withdraw it.") from None


def _review_table(kb: KnowledgeBase, file: Path, options: dict[str, Any]) -> None:
    from kgcomplete.exchange.returned import read_decisions

    decisions = read_decisions(file)
    kb.review_all(decisions, **options)
    counts = Counter(decision for _, decision in decisions)
    sentences = [f"Accepted {counts['accept']:,} and rejected {counts['reject']:,}."]
    if counts["wrong"] or counts["right"]:
        sentences.append(f"Marked {counts['wrong']:,} wrong and {counts['right']:,} right.")
    if counts["undo"]:
        sentences.append(f"Undid {counts['undo']:,}.")
    click.echo(" ".join(sentences))


@click.command()
@click.argument("about", required=False, metavar="[TERM]")
@format_option("table", "json")
@with_kb
def history(kb: KnowledgeBase, about: str | None, format: str) -> None:
    """List every decision and undo, the oldest first."""
    rows = kb.history(about)
    if format == "json":
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        click.echo("There is no such decision.", err=True)
