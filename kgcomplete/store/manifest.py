"""What a generation holds, and how that is written as JSON."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from kgcomplete.model.errors import StoreError
from kgcomplete.model.inference import Band, Inference, Report, Review, Run
from kgcomplete.model.settings import Options, Settings
from kgcomplete.model.terms import Term
from kgcomplete.model.version import __version__

FORMAT = 3

MANIFEST = "manifest.json"
REVIEWS = "reviews.jsonl"
SOURCES = "sources"
LEARNED = "learned"
DERIVED = "derived"
TERMS = f"{DERIVED}/terms.txt"
GRAPH = f"{DERIVED}/graph.npz"
INFERENCES = f"{DERIVED}/inferences.sqlite"
CHANGED_INFERENCES = f"{DERIVED}/inferences-patch.sqlite"
DATABASE = f"{DERIVED}/database"


def model_file(task: str) -> str:
    return f"{LEARNED}/{task}.model.npz"


def guesses_file(task: str) -> str:
    return f"{LEARNED}/{task}.guesses.npz"


def training_files(task: str) -> tuple[str, str]:
    """`TERMS` and `GRAPH` as they were when the task was learned."""
    return f"{LEARNED}/{task}.terms.txt", f"{LEARNED}/{task}.graph.npz"


@dataclass(frozen=True, slots=True)
class Source:
    """A loaded document. Its files are named after its digest."""

    name: str
    syntax: str
    triples: int
    conditionals: int
    background: bool
    time: str  # ISO 8601, in UTC.
    digest: str = field(repr=False)
    prefixes: dict[str, str] = field(repr=False)
    imports: tuple[str, ...] = field(repr=False)
    ontologies: tuple[str, ...] = field(repr=False)
    places: tuple[str, ...] = field(default=(), repr=False)  # See `kgcomplete.store.places`.
    checksum: str = field(default="", repr=False)  # See `Document`. Format 1 has none.
    borrowed: dict[str, str] = field(default_factory=dict, repr=False)


@dataclass(slots=True)
class Manifest:
    format: int = FORMAT
    version: str = __version__
    settings: Settings = field(default_factory=Settings)
    sources: dict[str, Source] = field(default_factory=dict)  # By name.
    runs: dict[str, Run] = field(default_factory=dict)  # By task.
    deduction: str = ""  # Names the graph, and changes whenever that is deduced anew.
    indexed_deduction: str = ""  # The graph that the bottom layer of the database holds.
    may_clash: bool = True  # False if the known facts are consistent.
    counts: dict[str, int] = field(default_factory=dict)  # Triples by tier.
    user_graphs: tuple[Term, ...] = ()
    confidences: tuple[int, ...] = ()  # The percentages that some guess has.
    files: dict[str, tuple[int, int]] = field(default_factory=dict)  # Size and CRC-32 by relative path.

    @property
    def digests(self) -> set[str]:
        return {source.digest for source in self.sources.values()}

    def has_sources_of(self, run: Run) -> bool:
        """Whether all that the run learned from is still loaded. More may have been loaded since."""
        return self.digests.issuperset(run.sources.values())

    def sources_changed_since(self, run: Run) -> bool:
        return self.digests != set(run.sources.values())

    def dump(self) -> str:
        return json.dumps(asdict(self), indent=1, ensure_ascii=False)

    @classmethod
    def parse(cls, text: str | bytes) -> "Manifest":
        saved = _load(text)
        if saved["format"] > FORMAT:
            raise StoreError(
                f"The store was written by kgcomplete {saved['version']} in format {saved['format']}, and this is "
                f"{__version__}, which reads up to format {FORMAT}. Upgrade kgcomplete."
            )
        saved["settings"] = Settings(**saved["settings"])
        saved["sources"] = {name: Source(**source) for name, source in saved["sources"].items()}
        saved["runs"] = {task: _run(**run) for task, run in saved["runs"].items()}
        return cls(**saved)


def dump_review(review: Review) -> str:
    return json.dumps(asdict(review), ensure_ascii=False) + "\n"


def parse_review(line: bytes) -> Review:
    saved = _load(line)
    if saved["origin"]:
        saved["origin"] = Inference(**saved["origin"])
    return Review(**saved)


def _run(options: Any, settings: Any, report: Any, **rest: Any) -> Run:
    report["bands"] = tuple(Band(**band) for band in report["bands"])
    return Run(options=Options(**options), settings=Settings(**settings), report=Report(**report), **rest)


def _load(text: str | bytes) -> Any:
    return json.loads(text, object_hook=lambda fields: {key: _tupled(value) for key, value in fields.items()})


def _tupled(value: Any) -> Any:
    return tuple(map(_tupled, value)) if isinstance(value, list) else value
