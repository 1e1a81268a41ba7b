"""`evaluate`."""

from typing import Any, TextIO

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.cli.options import effort_option, format_option, methods_option, print_json, seed_option, with_kb
from kgcomplete.evaluation.plot import evaluation_plot
from kgcomplete.methods import GUESSING_TASKS


@click.command()
@click.option("--only", default=",".join(GUESSING_TASKS), metavar="TASKS", help="What to hide.")
@methods_option
@effort_option
@seed_option
@format_option("table", "json")
@click.option("--plot", type=click.File("w", encoding="utf-8"), metavar="FILE.svg", help="Also draw the results.")
@with_kb
def evaluate(kb: KnowledgeBase, format: str, plot: TextIO | None, **options: Any) -> None:
    """Test the guessing on your own graph.

    Hides a fifth of the facts, and reports how well they are guessed. The store does not change.
    """
    evaluations = kb.evaluate(**options)
    if format == "json":
        print_json(evaluations)
    else:
        click.echo("\n\n".join(map(repr, evaluations)))
    if plot:
        plot.write(evaluation_plot(evaluations))
