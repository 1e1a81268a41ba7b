"""What the commands share."""

import json
import logging
import sqlite3
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import wraps
from io import StringIO
from typing import IO, Any, get_args

import click

import kgcomplete
from kgcomplete.model.errors import InputError, StoreError
from kgcomplete.model.settings import Effort
from kgcomplete.model.view import PLAUSIBLE
from kgcomplete.model.wording import table

methods_option = click.option(
    "--methods",
    default="",
    show_default=False,
    metavar="NAMES",
    help="Use only these, as in spaces,paths. 'default' stands for the usual ones.",
)
effort_option = click.option(
    "--effort", type=click.Choice(get_args(Effort)), default="normal", help="Time spent on learning."
)
threshold_option = click.option(
    "--min-confidence", type=float, default=PLAUSIBLE, metavar="X", help="Leave out guesses below this."
)
seed_option = click.option("--seed", type=click.IntRange(0), default=0, help="For everything that is drawn at random.")


def format_option(*formats: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option("--format", type=click.Choice(formats), default=formats[0], help="How to print the answer.")


def with_kb(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --store, and passes the command a KnowledgeBase as `kb`. Goes directly above the function."""

    @click.option("--store", metavar="DIR", help="The store.  [default: $KGCOMPLETE_STORE, else ./kgcomplete-store]")
    @click.option("-q", "--quiet", is_flag=True, hidden=True)  # It may also follow the command.
    @wraps(command)
    def opened(store: str | None, quiet: bool, **arguments: Any) -> Any:
        if quiet:
            logging.getLogger("kgcomplete").setLevel(logging.WARNING)
        kb = kgcomplete.open(store)
        try:
            return command(kb=kb, **arguments)
        except Exception as error:
            # Oxigraph and SQLite have no error of their own for damage, so the checksums must tell.
            if isinstance(error.__context__ or error, RuntimeError | sqlite3.DatabaseError) and kb.is_damaged():
                raise StoreError("The store's database is damaged. Run 'kgcomplete repair'.") from error
            raise

    return opened


def read_text(file: IO[bytes]) -> str:
    data = file.read()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise InputError(name_of(file), "this is not UTF-8 text.") from None


def read_lines(file: IO[bytes]) -> dict[int, str]:
    """The lines that are not empty, by their number from 1."""
    lines = enumerate(map(str.strip, StringIO(read_text(file), newline=None)), 1)
    return {number: line for number, line in lines if line}


def name_of(file: IO[bytes]) -> str:
    return getattr(file, "name", "-")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], format: str = "table") -> None:
    """Aligned for people, or "tsv": streamed, unquoted and unrounded."""
    if format == "table":
        click.echo(table(header, rows))
        return
    output = sys.stdout.buffer
    output.write(("\t".join(header) + "\n").encode())
    for row in rows:
        cells = ["" if value is None else str(value) for value in row]
        output.write(("\t".join(cells) + "\n").encode())
    output.flush()


def print_json(value: object) -> None:
    """Dataclasses become objects."""
    click.echo(json.dumps(value, default=asdict, indent=2, ensure_ascii=False))
