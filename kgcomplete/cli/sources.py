"""`load` and `unload`."""

import logging
from typing import Any

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.cli.options import with_kb

log = logging.getLogger("kgcomplete")


@click.command()
@click.argument("files", nargs=-1, metavar="FILE...")
@click.option("--as", "name", metavar="NAME", help="Name the source, in place of its path.")
@click.option("--records", is_flag=True, help="Tables have one thing a row, and one property a column.")
@click.option("--id", metavar="COLUMN", help="The column that names the things of --records, if not the first.")
@click.option("--endpoint", metavar="URL", help="Read another SPARQL store.")
@click.option("--query", metavar="TEXT|FILE", help="A CONSTRUCT that says what to read from the --endpoint.")
@click.option("--base", metavar="IRI", help="The namespace of a table's bare names, and the base of relative IRIs.")
@click.option("--background", is_flag=True, help="Evidence that reasons may quote, but that no query sees.")
@with_kb
def load(kb: KnowledgeBase, files: tuple[str, ...], **options: Any) -> None:
    """Add files or folders, and deduce what follows.

    It reads RDF and OWL in their usual syntaxes, OBO, CSV or TSV tables, and conditionals. '-' is standard input.
    Loading the same path or name again replaces the earlier version.
    """
    if not files and not options["endpoint"]:
        raise click.UsageError("Name a file, a folder or an --endpoint.")
    click.echo(kb.load(*files, **options))
    _print_totals(kb)


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="SOURCE...")
@with_kb
def unload(kb: KnowledgeBase, names: tuple[str, ...]) -> None:
    """Drop sources, by path or name."""
    for source in kb.unload(*names):
        click.echo(f"Unloaded {source.name}")
    _print_totals(kb)


def _print_totals(kb: KnowledgeBase) -> None:
    generation = kb.generation
    click.echo("The store holds {asserted:,} asserted and {entailed:,} entailed triples.".format(**generation.counts))
    if generation.stale:
        click.echo("Its guesses are older than the data. Run 'kgcomplete complete'.")
    elif generation.sources and not generation.runs:
        log.info("Next, run 'kgcomplete complete' to guess what is missing.")
