"""`complete`."""

import logging
from typing import Any

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.cli.options import effort_option, methods_option, seed_option, with_kb
from kgcomplete.learning.learners import TASKS

log = logging.getLogger("kgcomplete")


@click.command()
@click.option("--only", default=",".join(TASKS), metavar="TASKS", help="Learn these. Other tasks keep their guesses.")
@methods_option
@click.option("--min-confidence", type=float, default=0.1, metavar="X", help="Store no guess below this.")
@effort_option
@seed_option
@click.option("--device", default="cpu", help="Where PyTorch trains, such as cuda.")
@click.option("--cluster", metavar="ADDRESS", help="Train on the workers of this Dask scheduler.")
@with_kb
def complete(kb: KnowledgeBase, **options: Any) -> None:
    """Learn from the graph, and store guesses.

    It guesses types, subclass axioms and links, and fits the boxes that 'probability' uses.
    """
    from kgcomplete.api.encoder import encoder_advice

    is_first = not kb.generation.runs
    click.echo(kb.complete(**options))
    if is_first and (advice := encoder_advice(kb.generation)):
        log.info(advice)
    if kb.generation.counts["inferred"]:
        log.info("Next, read the guesses with 'kgcomplete guesses', or browse them with 'kgcomplete serve'.")
