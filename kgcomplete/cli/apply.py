"""`apply`."""

import logging

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.cli.options import with_kb

log = logging.getLogger("kgcomplete")


@click.command()
@click.argument("file")
@click.option("--dry-run", is_flag=True, help="Print the diff, and write nothing.")
@with_kb
def apply(kb: KnowledgeBase, file: str, dry_run: bool) -> None:
    """Write the decisions made in review into a file that was loaded.

    It edits OBO, OWL functional syntax, Turtle and N-Triples, and changes only the lines that it must. Accepted facts
    are added, parents that they make redundant go, and facts marked wrong are removed or replaced.
    """
    applied = kb.apply(file, dry_run=dry_run)
    if dry_run:
        click.echo(applied.diff.encode(), nl=False)
        log.info("%s", applied)
    else:
        click.echo(applied)
