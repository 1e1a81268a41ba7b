"""`status`, `config`, `erase` and `repair`."""

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.api.settings import setting_line
from kgcomplete.cli.options import format_option, print_json, with_kb
from kgcomplete.model.wording import counted


@click.command()
@format_option("table", "json")
@with_kb
def status(kb: KnowledgeBase, format: str) -> None:
    """Show the sources, counts, runs and settings."""
    if format == "json":
        print_json(kb.status())
    else:
        click.echo(kb.status())


@click.command()
@click.argument("key", required=False)
@click.argument("values", nargs=-1, metavar="[VALUE]...")
@with_kb
def config(kb: KnowledgeBase, key: str | None, values: tuple[str, ...]) -> None:
    """Show the settings, or change one.

    The values replace the earlier ones. 'none' empties a setting, and 'default' restores it.

    \b
      kgcomplete config never-guess ex:religion ex:Patient
      kgcomplete config missing 20%
    """
    for name, now in kb.config(key, *values).items():
        click.echo(setting_line(name, now))


@click.command()
@with_kb
def erase(kb: KnowledgeBase) -> None:
    """Remove every trace of what was unloaded from the disk.

    Decisions about it go, and models that saw it are trained again.
    """
    click.echo(kb.erase())


@click.command()
@with_kb
def repair(kb: KnowledgeBase) -> None:
    """Rebuild damaged databases and models."""
    damaged = kb.repair()
    if damaged:
        click.echo(f"Rebuilt the store, which had {counted(len(damaged), 'damaged file')}.")
    else:
        click.echo("Nothing is damaged.")
