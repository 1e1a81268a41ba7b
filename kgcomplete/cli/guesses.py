"""`guesses`."""

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.api.terms import PLACES
from kgcomplete.cli.options import print_table, threshold_option, with_kb
from kgcomplete.methods import GUESSING_TASKS


@click.command()
@click.argument("about", required=False, metavar="[TERM]")
@click.option("--task", type=click.Choice(GUESSING_TASKS), help="Only this task's guesses.")
@click.option("--all", "everything", is_flag=True, help="Also list the guesses that only follow from others.")
@threshold_option
@with_kb
def guesses(kb: KnowledgeBase, about: str | None, task: str | None, everything: bool, min_confidence: float) -> None:
    """List the guesses and their reasons, the most confident first.

    With a TERM, list all that mention it. For a file that programs read, use 'export'.
    """
    found = kb.guesses(about, min_confidence=min_confidence, task=task, direct=not (everything or about))
    rows = [(f"{row['confidence']:.2f}", " ".join(row[place] for place in PLACES), row["reason"]) for row in found]
    if rows:
        print_table(("confidence", "guess", "reason"), rows)
    elif kb.generation.runs:
        click.echo(f"There is no such guess at {min_confidence:g} or more.", err=True)
    else:
        click.echo("Nothing has been guessed yet. Run 'kgcomplete complete'.", err=True)
