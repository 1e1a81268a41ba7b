"""`explain`."""

import click

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.cli.options import format_option, print_json, with_kb
from kgcomplete.cli.probability import print_grounds


@click.command()
@click.argument("terms", nargs=-1, metavar="S P O | '(D | C)'")
@format_option("text", "json")
@with_kb
def explain(kb: KnowledgeBase, terms: tuple[str, ...], format: str) -> None:
    """Say why a triple is believed, or why not.

    For a probability, list the conditionals that fix its bounds.

    \b
      kgcomplete explain ex:lynx a ex:Predator
      kgcomplete explain '(SpicyPizza | Food)'
    """
    kb = kb.pinned()
    if len(terms) == 1 and "|" in terms[0]:
        (print_json if format == "json" else print_grounds)(kb.explain_probability(terms[0]))
    elif len(terms) != 3:
        raise click.UsageError("Give three terms, as in: explain ex:lynx a ex:Predator.")
    else:
        (print_json if format == "json" else click.echo)(kb.explain(*terms))
