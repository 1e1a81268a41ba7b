"""Runs the commands of docs/nightly.md."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import kgcomplete

PAGE = (Path(__file__).parents[2] / "docs" / "nightly.md").read_text(encoding="utf-8")
SETUP, NIGHTLY, PROMOTE = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
[JOIN] = re.findall(r"```sparql\n(.*?)```", PAGE, re.DOTALL)


def works(person):
    return f"<urn:p{person}>", "<urn:worksAt>", f"<urn:firm{person % 12}>"


def lives(person):
    return f"<urn:p{person}>", "<urn:livesIn>", f"<urn:town{person % 12}>"


def data(*triples):
    return f"DATA {{ {' . '.join(map(' '.join, triples))} }}"


def test_three_nights(oxigraph, tmp_path):
    def shell(script, fails=False):
        variables = {"SERVER": oxigraph.url, "KGCOMPLETE_STORE": str(tmp_path / "store")}
        assert set(re.findall(r"export (\w+)=", SETUP)) == set(variables)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | variables | {"PATH": path, "no_proxy": "127.0.0.1"}
        done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert bool(done.returncode) == fails, done.stderr

    # People live in the town of their firm, but for 20 of them the data does not say so.
    towns = [(f"<urn:firm{n}>", "<urn:basedIn>", f"<urn:town{n}>") for n in range(12)]
    oxigraph.update(f"INSERT {data(*towns, *map(works, range(120)), *map(lives, range(20, 120)))}")
    kgcomplete.open(tmp_path / "store").create().config("missing", 0.2)
    shell(NIGHTLY)
    retracted, promoted, added, steady = lives(0), lives(1), lives(120), lives(2)
    assert {retracted, promoted, steady} <= oxigraph.triples("urn:example:guesses")

    header, *rows = (tmp_path / "guesses.tsv").read_text().splitlines()
    [row] = (row for row in rows if row.startswith("\t".join(promoted)))
    (tmp_path / "reviewed.tsv").write_text(f"{header}\tdecision\n{row}\taccept\n")
    shell(PROMOTE)
    oxigraph.update(f"DELETE {data(works(0))} ; INSERT {data(works(120))}")
    shell(NIGHTLY)

    guesses, facts = oxigraph.triples("urn:example:guesses"), oxigraph.triples()
    assert {added, steady} <= guesses and not {retracted, promoted} & guesses
    assert promoted in facts and not guesses & facts
    assert {row[:3] for row in oxigraph.select(JOIN)} == guesses
    with (tmp_path / "changes.tsv").open() as table:
        changes = {tuple(row[:3]): row[5:7] for row in csv.reader(table, delimiter="\t", quoting=csv.QUOTE_NONE)}
    assert changes[added][0] == "added"
    assert changes[retracted] == ["removed", "no longer believed"]
    assert changes[promoted] == ["removed", "now asserted"]

    # A night on which the data is missing, as during a reload.
    oxigraph.update("CLEAR DEFAULT")
    before = oxigraph.quads()
    shell(NIGHTLY, fails=True)
    assert oxigraph.quads() == before
