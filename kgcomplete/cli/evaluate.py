"""`evaluate`."""

from typing import Any, TextIO

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.cli.options import effort_option, format_option, methods_option, print_json, seed_option, with_kb
from kgcomplete.evaluation.plot import evaluation_plot
from kgcomplete.methods import GUESSING_TASKS
from kgcomplete.model.settings import WAYS_OF_HIDING


@click.command()
@click.option("--only", default=",".join(GUESSING_TASKS), metavar="TASKS", help="The tasks to test.")
@click.option("--how", type=click.Choice(WAYS_OF_HIDING), multiple=True, help="How facts go missing.  [default: all]")
@click.option("--against", is_flag=True, help="Hide nothing, and score against the later release in the FILEs.")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@methods_option
@effort_option
@seed_option
@format_option("table", "json")
@click.option("--plot", type=click.File("w", encoding="utf-8"), metavar="FILE.svg", help="Also draw the results.")
@with_kb
def evaluate(
    kb: KnowledgeBase, against: bool, files: tuple[str, ...], format: str, plot: TextIO | None, **options: Any
) -> None:
    """Test the guessing on your own graph.

    Hides a fifth of the facts, and reports how well they are guessed. They go evenly; from little-known things
    (obscure); from a third of the classes or relations (patchy); or all of a thing's at once (whole).
    The store does not change.
    """
    if against != bool(files):
        raise click.UsageError("Give a later release as: evaluate --against FILE...")
    evaluations = kb.evaluate(against=files, **options)
    if format == "json":
        print_json(evaluations)
    else:
        click.echo("\n\n".join(map(repr, evaluations)))
    if plot:
        plot.write(evaluation_plot(evaluations))
