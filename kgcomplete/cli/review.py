"""`review`."""

from collections import Counter
from pathlib import Path

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.api.terms import written
from kgcomplete.cli.options import with_kb


@click.command()
@click.argument("decision", type=click.Choice(["accept", "reject", "undo"]), required=False)
@click.argument("triple", nargs=-1, metavar="[S P O]")
@click.option("--file", metavar="TABLE", help="An exported table, with a column 'decision' added.")
@click.option("--reviewer", metavar="NAME", help="Who decided.  [default: your login]")
@click.option(
    "--sampled", is_flag=True, help="The guesses were drawn at random, so the next run may calibrate on them."
)
@with_kb
def review(
    kb: KnowledgeBase,
    decision: str | None,
    triple: tuple[str, ...],
    file: str | None,
    reviewer: str | None,
    sampled: bool,
) -> None:
    """Accept or reject a guess, or undo that.

    An accepted guess becomes asserted, and a rejected one is never made again. Decisions outlive reloading.
    """
    if file and not decision:
        from kgcomplete.exchange.returned import read_decisions

        decisions = read_decisions(Path(file))
        kb.review_all(decisions, reviewer=reviewer, sampled=sampled)
        counts = Counter(decision for _, decision in decisions)
        undone = f" Undid {counts['undo']:,}." * bool(counts["undo"])
        click.echo(f"Accepted {counts['accept']:,} and rejected {counts['reject']:,}.{undone}")
    elif decision and len(triple) == 3 and not file:
        made = kb.review(decision, *triple, reviewer=reviewer, sampled=sampled)
        done = f"Undid the decision to {made.decision}" if decision == "undo" else f"{decision.title()}ed"
        click.echo(f"{done} {written(kb.generation, made.triple)}")
    else:
        raise click.UsageError("Give a decision and three terms, or --file.")
