"""`export`."""

import sys
from pathlib import Path
from typing import Any

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.cli.options import threshold_option, with_kb
from kgcomplete.exchange.export import FORMATS


@click.command()
@click.option("--format", type=click.Choice(list(FORMATS)), help="[default: by the extension of --output, else tsv]")
@click.option("-o", "--output", metavar="FILE", help="Write this file, whole or not at all.")
@threshold_option
@click.option("--predicate", metavar="P", help="Only guesses with this property.")
@click.option("--direct", is_flag=True, help="Leave out guesses that only follow from others.")
@click.option("--accepted", is_flag=True, help="The facts accepted in review, whatever their confidence was.")
@click.option("--since", type=Path, metavar="EARLIER.tsv", help="List what was added, removed or rescored, and why.")
@with_kb
def export(kb: KnowledgeBase, format: str | None, output: str | None, **options: Any) -> None:
    """Write the guesses as a table, as RDF, or for ROBOT or KGCL."""
    if output and output != "-":
        kb.export_to(output, format, **options)
    else:
        sys.stdout.buffer.writelines(kb.export(format or "tsv", **options))
        sys.stdout.buffer.flush()
