"""`query`."""

import os
import re
import sys
from typing import Any

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.api.terms import PLACES
from kgcomplete.cli.interrupts import interruptible
from kgcomplete.cli.options import format_option, print_table, read_text, with_kb
from kgcomplete.model.errors import RequestError


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="TEXT|FILE|-")
@click.option("--plausible", is_flag=True, help="Also see the guesses with confidence 0.5 and over.")
@click.option("--min-confidence", type=float, metavar="X", help="Also see the guesses with this confidence and over.")
@click.option("--no-infer", is_flag=True, help="See only what the sources state.")
@click.option("--annotate", is_flag=True, help="Add each row's confidence as ?_confidence.")
@click.option("--allow-service", is_flag=True, help="Let SERVICE contact other hosts.")
@format_option("table", "csv", "tsv", "json", "xml", "turtle", "ntriples", "nquads", "trig")
@with_kb
def query(
    kb: KnowledgeBase,
    sources: tuple[str, ...],
    plausible: bool,
    min_confidence: float | None,
    no_infer: bool,
    format: str,
    **options: Any,
) -> None:
    """Run a SPARQL query.

    It sees no guess unless you ask for them. The prefixes of the sources need no declaration.

    \b
      kgcomplete query --plausible 'SELECT ?animal { ?animal a ex:Predator }'
    """
    from pyoxigraph import QueryBoolean

    from kgcomplete.query.results import evaluating, remote_failures, write

    if len(sources) > 1:
        raise click.UsageError("Give one query, in quotes. A threshold is written --min-confidence 0.8.")
    text = _read(sources[0])
    kb = kb.pinned()
    with interruptible(), remote_failures(text):
        level = plausible if min_confidence is None else min_confidence
        result = kb.sparql(text, plausible=level, infer=not no_infer, **options)
        if format == "table":
            with evaluating():
                _print(kb, result, text)
        else:
            output = sys.stdout.buffer
            write(result, format, output)
            if format in ("json", "xml") or isinstance(result, QueryBoolean):  # These end without a line break.
                output.write(b"\n")
            output.flush()


def _read(source: str) -> str:
    if source != "-" and not os.path.exists(source):  # noqa: PTH110  Path.exists raises for a long text.
        if "{" in source or (len(source.split()) > 1 and not source.endswith((".rq", ".sparql"))):
            return source
        raise RequestError(f"There is no file called '{source}', and it is not a query.")
    with click.open_file(source, "rb") as file:
        return read_text(file)


def _print(kb: KnowledgeBase, result: Any, text: str) -> None:
    from pyoxigraph import Literal, QueryBoolean, QueryTriples

    from kgcomplete.query.names import shorten

    generation = kb.generation

    def shown(term: object) -> str | None:
        if term is None:
            return None
        return term.value if isinstance(term, Literal) else shorten(generation, str(term))

    if isinstance(result, QueryBoolean):
        click.echo("true" if result else "false")
    elif isinstance(result, QueryTriples):
        print_table(PLACES, ([*map(shown, triple)] for triple in result))
    else:
        header = [variable.value for variable in result.variables]
        if re.search(r"SELECT\s*(DISTINCT\s*)?\*", text, re.IGNORECASE):  # Oxigraph would sort them by name.
            written = re.findall(r"[?$](\w+)", text)
            header.sort(key=[*written, *header].index)
        print_table(header, ([shown(row[name]) for name in header] for row in result))
