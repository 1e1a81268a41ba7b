"""`guesses`."""

from typing import TYPE_CHECKING

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.api.terms import in_words
from kgcomplete.cli.options import print_table, threshold_option, with_kb
from kgcomplete.methods import GUESSING_TASKS
from kgcomplete.model.inference import Inference
from kgcomplete.model.view import View
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters

if TYPE_CHECKING:
    from kgcomplete.api.listing import Group


@click.command()
@click.argument("about", required=False, metavar="[TERM]")
@click.option("--task", type=click.Choice(GUESSING_TASKS), help="Only this task's guesses.")
@click.option("--group", metavar="ID", help="The guesses of this group.")
@click.option("--all", "everything", is_flag=True, help="Every guess, with wider classes and consequences.")
@threshold_option
@with_kb
def guesses(
    kb: KnowledgeBase, about: str | None, task: str | None, group: str | None, everything: bool, min_confidence: float
) -> None:
    """List the guesses and their reasons, the most confident first.

    With a TERM, list those that mention it. For a file that programs read, use 'export'.
    """
    from kgcomplete.api.listing import group_called, listing

    generation = kb.generation
    term = kb.term(about) if about else None
    View(threshold=min_confidence)  # Refuses one that is out of range.
    entries: list[Inference | Group]
    if group:
        entries = list(group_called(generation, group).guesses)
    elif everything:
        entries = list(generation.inferences.select(Filters(min_confidence, about=term, task=task), evidence=False))
    else:
        listed = listing(generation, term, task, min_confidence)
        entries = listed.entries
        if entries and listed.is_below_threshold:
            click.echo(f"Nothing reaches {min_confidence:g}. These are the best guesses that there are.", err=True)
    if entries:
        print_table(("confidence", "guess", "reason"), (_row(generation, entry) for entry in entries))
    elif generation.runs:
        click.echo(f"There is no such guess at {min_confidence:g} or more.", err=True)
    else:
        click.echo("Nothing has been guessed yet. Run 'kgcomplete complete'.", err=True)


def _row(generation: Generation, entry: "Inference | Group") -> tuple[str, str, str]:
    if isinstance(entry, Inference):
        return f"{entry.confidence:.2f}", in_words(generation, entry.triple), entry.reason
    ends = dict.fromkeys(f"{guess.confidence:.2f}" for guess in (entry.guesses[0], entry.guesses[-1]))
    example = in_words(generation, entry.guesses[0].triple)
    reason = (
        f"The rule '{entry.rule}' holds in {entry.record} cases checked. To list or review them: --group {entry.id}"
    )
    return "-".join(ends), f"{example}, and {len(entry.guesses) - 1:,} more", reason
