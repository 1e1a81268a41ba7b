"""`push`."""

from typing import Any

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.cli.options import threshold_option, with_kb


@click.command()
@click.argument("url")
@click.option("--graph", required=True, metavar="IRI", help="The graph to replace. Provenance goes to IRI/provenance.")
@threshold_option
@click.option("--dry-run", is_flag=True, help="Check the other store and count, but write nothing.")
@click.option("--allow-empty", is_flag=True, help="Go on even if there is no guess, and the graph is emptied.")
@click.option("--query-url", metavar="URL", help="Where the store takes queries, if that does not follow from URL.")
@with_kb
def push(kb: KnowledgeBase, url: str, graph: str, **options: Any) -> None:
    """Replace a graph of another store with the guesses.

    URL is the store's SPARQL Update endpoint. Credentials come from $KGCOMPLETE_PUSH_USER and
    $KGCOMPLETE_PUSH_PASSWORD, or from $KGCOMPLETE_PUSH_TOKEN.
    """
    click.echo(kb.push(url, graph, **options))
