"""`export` and `push`."""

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
    """Write the guesses as a table or as RDF, the most confident first."""
    if output and output != "-":
        kb.export_to(output, format, **options)
    else:
        sys.stdout.buffer.writelines(kb.export(format or "tsv", **options))
        sys.stdout.buffer.flush()


@click.command()
@click.argument("url")
@click.option("--graph", required=True, metavar="IRI", help="The graph to replace. Provenance goes to IRI/provenance.")
@threshold_option
@click.option("--dry-run", is_flag=True, help="Check the other store and count, but write nothing.")
@click.option("--query-url", metavar="URL", help="Where the store takes queries, if that does not follow from URL.")
@with_kb
def push(kb: KnowledgeBase, url: str, graph: str, **options: Any) -> None:
    """Replace a graph of another store with the guesses.

    It is all or nothing. URL is the store's SPARQL Update endpoint. Credentials come from $KGCOMPLETE_PUSH_USER and
    $KGCOMPLETE_PUSH_PASSWORD, or from $KGCOMPLETE_PUSH_TOKEN.
    """
    click.echo(kb.push(url, graph, **options))
