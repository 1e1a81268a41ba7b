"""`check`."""

from functools import partial
from pathlib import PurePath

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.api.terms import readable
from kgcomplete.cli.options import format_option, print_json, with_kb
from kgcomplete.model.terms import Triple


@click.command()
@format_option("text", "json")
@with_kb
def check(kb: KnowledgeBase, format: str) -> None:
    """List clashes and empty classes, with proofs.

    Exits with 1 if there are any. Also counts the axioms that deduction cannot use in full.
    """
    kb = kb.pinned()
    findings = kb.check()

    def sources_of(triple: Triple) -> list[str]:
        return [PurePath(name).name for name in kb.generation.sources_of(triple)] or ["accepted in review"]

    if format == "json":
        print_json(findings)
    else:
        click.echo(findings.text(partial(readable, kb.generation), sources_of))
    if findings.clashes or findings.unsatisfiable or findings.contradictions:
        raise SystemExit(1)
