"""`suggest`."""

import logging
import sys
from typing import BinaryIO

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.cli.options import format_option, name_of, print_json, with_kb
from kgcomplete.model.wording import cell

log = logging.getLogger("kgcomplete")

_FOR_TABLES = ("tsv", "turtle", "robot")


@click.command()
@click.argument("label", required=False)
@click.option("--definition", default="", show_default=False, metavar="TEXT", help="What the term means.")
@click.option("--thing", is_flag=True, help="It is a thing that needs a type, and not a class that needs a parent.")
@click.option("--file", type=click.File("rb"), help="A table with the column label, and perhaps definition and id.")
@click.option("--top", type=click.IntRange(1), default=5, help="Places for each term.")
@format_option("table", "json", *_FOR_TABLES)
@with_kb
def suggest(
    kb: KnowledgeBase, label: str | None, definition: str, thing: bool, file: BinaryIO | None, top: int, format: str
) -> None:
    """Say where a new term would go, and whether it seems to exist.

    It stores nothing. With --file, the format robot is a ROBOT template, tsv is a table for 'review --file', and
    turtle has the terms alone, to load before that review.

    \b
      kgcomplete suggest 'snow leopard' --thing --definition 'A large cat of Central Asia.'
      kgcomplete suggest --file new.csv --format robot > template.tsv
    """
    if file and label is None and not definition:
        _suggest_table(kb, file, thing, top, format)
    elif file or label is None:
        raise click.UsageError("Give a label, or --file.")
    elif format in _FOR_TABLES:
        raise click.UsageError(f"The format {format} is for --file.")
    else:
        suggestion = kb.suggest(label, definition, thing=thing, top=top)
        (print_json if format == "json" else click.echo)(suggestion)


def _suggest_table(kb: KnowledgeBase, file: BinaryIO, thing: bool, top: int, format: str) -> None:
    from kgcomplete.api.term_tables import suggest_table

    table = suggest_table(kb.generation, file.read(), name_of(file), thing, top)
    if format == "json":
        print_json(table.suggestions)
    elif format == "table":
        click.echo("\n\n".join(f"{cell(each.label)}:\n{each}" for each in table.suggestions))
    else:
        write = {"tsv": table.for_review, "turtle": table.as_turtle, "robot": table.for_robot}[format]
        sys.stdout.buffer.write("".join(write()).encode())
    if format == "tsv":
        log.info("Fill in the decisions. Before 'review --file', load the terms, which --format turtle writes.")
