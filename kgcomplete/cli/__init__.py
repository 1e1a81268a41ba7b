"""The `kgcomplete` command. Each subcommand is imported only when it runs."""

import logging
import os
from importlib import import_module
from typing import Any

import click

from kgcomplete.model import progress
from kgcomplete.model.errors import KgcompleteError
from kgcomplete.model.version import __version__

#: Each command's module, under the headings of the help.
_SECTIONS = {
    "Start": {"demo": "demo", "serve": "serve"},
    "Load and learn": {"load": "sources", "unload": "sources", "complete": "complete", "guesses": "guesses"},
    "Ask": {
        "query": "query",
        "predict": "predict",
        "suggest": "suggest",
        "probability": "probability",
        "explain": "explain",
    },
    "Judge": {"doubts": "doubts", "check": "check", "evaluate": "evaluate", "review": "review", "history": "review"},
    "Hand on": {"apply": "apply", "export": "export", "push": "push"},
    "Manage the store": {"status": "status", "config": "status", "erase": "status", "repair": "status"},
}
COMMANDS = {name: module for section in _SECTIONS.values() for name, module in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for heading, names in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), _command(name).get_short_help_str(70)) for name in names])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(130)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("KGCOMPLETE_DEBUG"):
                raise
            raise click.ClickException(_message(error)) from error


def _command(name: str) -> click.Command:
    command: click.Command = getattr(import_module(f"{__name__}.{COMMANDS[name]}"), name)
    return command


def _message(error: Exception) -> str:
    if isinstance(error, KgcompleteError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"{type(error).__name__}: {error}\nThis may be a fault in kgcomplete. KGCOMPLETE_DEBUG=1 shows where."


class _Progress(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with progress.bars_cleared():
            click.echo(("Warning: " if record.levelno == logging.WARNING else "") + self.format(record), err=True)


_PROGRESS = _Progress()


@click.group(
    cls=_Commands,
    commands=dict.fromkeys(COMMANDS),  # Click suggests from these names when one is mistyped.
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="kgcomplete")
@click.option("-q", "--quiet", is_flag=True, help="Show warnings, but no progress.")
def main(quiet: bool) -> None:
    """Complete a knowledge graph with guesses that are consistent, explained and truthfully rated.

    Try 'kgcomplete demo'. For your own graph, run load, complete and guesses, or 'kgcomplete serve FILE...'.
    """
    log = logging.getLogger("kgcomplete")
    log.addHandler(_PROGRESS)
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    progress.show_bars()
