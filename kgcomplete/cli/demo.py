"""`demo`."""

import logging
import sys
from pathlib import Path

import click

import kgcomplete
from kgcomplete.cli.serve import address_options, announce_and_serve, configure
from kgcomplete.demo import FILES, FIRST_QUERY
from kgcomplete.learning.learners import TASKS
from kgcomplete.model.errors import KgcompleteError
from kgcomplete.web.config import is_loopback

log = logging.getLogger("kgcomplete")


@click.command()
@address_options
@click.option("--store", metavar="DIR", help="Keep the example and its reviews here.  [default: a temporary folder]")
def demo(store: str | None, host: str, port: int) -> None:
    """Complete the bundled example, and serve it."""
    from tempfile import TemporaryDirectory

    config = configure(is_loopback(host), host=host, port=port, log_requests=False)
    example = (
        f"\nA first query, for the guessed and the known predators:\n\n"
        f"curl {config.url}/sparql/plausible -H 'Accept: text/csv' --data-urlencode 'query=\n{FIRST_QUERY}'\n"
        f"\nCtrl-C stops the server.\n"
    )
    with TemporaryDirectory(prefix="kgcomplete-demo-") as folder:
        log.info("Learning from a small graph of animals, which takes a few seconds.")
        log.setLevel(logging.WARNING)  # The address must not drown in progress.
        announce_and_serve(_completed(store or folder), config, example)


def _completed(store: str) -> Path:
    from subprocess import PIPE, Popen

    kb = kgcomplete.open(store)
    kb.load(*FILES)
    if kb.generation.stale or not kb.generation.runs:
        # Importing PyTorch and fitting boxes is half of the time, so another process does that meanwhile.
        command = [sys.executable, "-Pm", "kgcomplete", "-q", "complete", "--only", "boxes", "--store", store]
        with Popen(command, stdout=PIPE, stderr=PIPE, text=True) as boxes:
            kb.complete([task for task in TASKS if task != "boxes"])
            _, failure = boxes.communicate()
        if boxes.returncode:
            raise KgcompleteError(failure.removeprefix("Error: ").strip())
    counts = "From {asserted:,} triples it deduced {entailed:,} and guessed {inferred:,}.\n"
    click.echo(counts.format(**kb.generation.counts), err=True)
    return kb.store.path
