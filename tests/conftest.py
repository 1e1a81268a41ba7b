import shutil

import pytest
from click.testing import CliRunner
from filelock import FileLock

import kgcomplete
from kgcomplete.cli import main
from kgcomplete.demo import FILES
from kgcomplete.model.inference import Inference, Report, Run
from kgcomplete.model.settings import Options
from kgcomplete.model.vocabulary import TYPE
from kgcomplete.publishing.publish import publishing
from kgcomplete.reading import read_bytes
from kgcomplete.store.guesses import Guesses

PREFIX = """PREFIX : <http://example.org/> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX owl: <http://www.w3.org/2002/07/owl#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""
ZOO = """
:Cat rdfs:subClassOf :Predator . :Predator owl:disjointWith :Grazer .
:lion a :Cat ; rdfs:label "Löwe"@de, "lion"@en .
:lynx a :Animal ; rdfs:label "Eurasian lynx" .
:zebra a :Animal . :okapi a :Animal .
"""


class Helpers:
    """Stores with chosen guesses, made without training."""

    @staticmethod
    def iri(name):
        return f"<http://example.org/{name}>"

    @staticmethod
    def load(kb, text, name="zoo.trig", **options):
        return kb.load(read_bytes((PREFIX + text).encode(), name), **options)

    @classmethod
    def guess(cls, kb, confidences, run="r1", predicate=TYPE):
        """From (thing, class) to confidence."""
        guesses = [
            Inference((cls.iri(s), predicate, cls.iri(o)), confidence, "types", "spaces", f'Like "{o}",\n\\ é', (), "")
            for (s, o), confidence in confidences.items()
        ]
        report, now = Report("Chosen.", "stated"), kb.generation
        digests = {source.name: source.digest for source in now.sources}
        made = Run(run, "types", "2026-01-01T00:00:00+00:00", 1.0, "0", Options(), now.settings, digests, report)
        with publishing(kb.store) as draft:
            draft.add_run(made, Guesses.of(guesses), {})

    @classmethod
    def workers(cls, count):
        """Turtle in which each one's tool tells the job, and the town the country; and the facts that it lacks."""
        lines = [f":town{n} a :Town ; :in :country{n % 7} ." for n in range(42)]
        missing = set()
        for n in range(count):
            job, town = n % 5, n * 11 % 42
            lines.append(f':w{n} :town :town{town} ; rdfs:comment "works with tool{job}" .')
            facts = [(TYPE, f"Job{job}", n % 13), (cls.iri("country"), f"country{town % 7}", n % 17)]
            for predicate, value, is_stated in facts:
                if is_stated:
                    lines.append(f":w{n} {predicate} :{value} .")
                else:
                    missing.add((cls.iri(f"w{n}"), predicate, cls.iri(value)))
        return "\n".join(lines), missing

    @staticmethod
    def quads(kb):
        return set(map(str, kb.generation.database))


@pytest.fixture(scope="session")
def make():
    return Helpers


@pytest.fixture
def zoo(kb, make):
    make.load(kb, ZOO)
    make.guess(kb, {("lynx", "Cat"): 0.8, ("lynx", "Grazer"): 0.2, ("zebra", "Grazer"): 0.57})
    return kb


@pytest.fixture
def kb(tmp_path):
    """An empty store."""
    return kgcomplete.open(tmp_path / "store").create()


@pytest.fixture
def run(tmp_path):
    """Runs a command on the store of `kb`, unless given --store. It must succeed, unless `fails`."""

    def invoke(*arguments, input=None, fails=False):
        environment = {"KGCOMPLETE_STORE": str(tmp_path / "store")}
        result = CliRunner().invoke(main, list(map(str, arguments)), input, environment, catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.output
        assert "KGCOMPLETE_DEBUG" not in result.stderr, result.stderr
        return result

    return invoke


@pytest.fixture(scope="session")
def demo_store(tmp_path_factory, request):
    """The folder of the completed demo, which all tests share: copy it before writing."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if hasattr(request.config, "workerinput") else folder
    with FileLock(folder / "demo.lock"):
        kb = kgcomplete.open(folder / "demo")
        kb.load(*FILES)
        if not kb.generation.runs:
            kb.complete()
    return folder / "demo"


@pytest.fixture
def demo(demo_store, tmp_path):
    """A copy of the completed demo, in the folder that `run` uses."""
    return kgcomplete.open(shutil.copytree(demo_store, tmp_path / "store"))
