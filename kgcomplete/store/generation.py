"""One state of a store, as readers see it."""

import json
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pyoxigraph import DefaultGraph, NamedNode
from pyoxigraph import Store as Database

from kgcomplete.model.errors import StoreError
from kgcomplete.model.inference import Arrays, Review
from kgcomplete.model.memo import Memo
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.view import View
from kgcomplete.model.vocabulary import ASSERTED, PREFIXES
from kgcomplete.store import manifest as files
from kgcomplete.store.inferences import InferenceTable
from kgcomplete.store.labels import Labels
from kgcomplete.store.manifest import Manifest
from kgcomplete.store.thresholds import graphs_above

if TYPE_CHECKING:
    from kgcomplete.model.concepts import Conditional
    from kgcomplete.model.snapshot import Snapshot

T = TypeVar("T")


class Generation:
    """Immutable, and read on demand. Its folder stays for as long as this object is referenced."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest, self.id = folder, manifest, folder.name
        self.settings, self.runs, self.counts = manifest.settings, manifest.runs, manifest.counts
        self.sources = list(manifest.sources.values())
        self.user_graphs = list(manifest.user_graphs)
        self.prefixes = {k: v for source in reversed(self.sources) for k, v in source.prefixes.items()} | PREFIXES
        self.inferences = InferenceTable(folder / files.INFERENCES)
        self._derived = Memo()
        self._lasting: dict[Hashable, tuple[Sequence[str], Any]] = {}

    @property
    def stale(self) -> bool:
        """Whether the guesses are older than the data."""
        digests = {source.digest for source in self.sources}
        return any(set(run.sources.values()) != digests for run in self.runs.values())

    def derive(self, compute: Callable[["Generation"], T]) -> T:
        """`compute(self)`, remembered."""
        return self._derived.get(compute, self)

    def lasting(self, key: Hashable, names: Sequence[str], compute: Callable[[], T]) -> T:
        """`compute()`, remembered across generations for as long as they share the files of these names."""
        if key not in self._lasting or self._lasting[key][0] != names:
            self._lasting[key] = names, compute()
        result: T = self._lasting[key][1]
        return result

    def inherit(self, earlier: "Generation") -> None:
        for key, (names, value) in list(earlier._lasting.items()):
            with suppress(OSError):
                if all((self.folder / name).samefile(earlier.folder / name) for name in names):
                    self._lasting[key] = names, value

    @cached_property
    def database(self) -> Database:
        """Its real default graph holds the asserted and the entailed triples."""
        with self._reading(files.DATABASE) as path:
            return Database.read_only(str(path))

    def default_graphs(self, view: View) -> list[NamedNode | DefaultGraph]:
        """Disjoint graphs whose union is the view."""
        if not view.infer:
            return [NamedNode(ASSERTED[1:-1])]
        return [DefaultGraph(), *(() if view.threshold is None else self.guess_graphs(view.threshold))]

    def guess_graphs(self, threshold: float) -> list[NamedNode]:
        return [NamedNode(graph[1:-1]) for graph in graphs_above(threshold, self.manifest.confidences)]

    @cached_property
    def reviews(self) -> list[Review]:
        with self._reading(files.REVIEWS) as path:
            return [files.parse_review(line) for line in path.read_bytes().splitlines()]

    @cached_property
    def terms(self) -> list[Term]:
        """The names of `snapshot.terms`, without loading the rest."""
        with self._reading(files.TERMS) as path:
            return self.lasting("terms", [files.TERMS], lambda: path.read_bytes().decode().split("\n"))

    @cached_property
    def snapshot(self) -> "Snapshot":
        return self.lasting("snapshot", self.snapshot_files, self._load_snapshot)

    @property
    def snapshot_files(self) -> list[str]:
        """The models count too, since a snapshot keeps what they derive from it."""
        return [files.GRAPH, *map(files.model_file, self.runs)]

    def _load_snapshot(self) -> "Snapshot":
        from kgcomplete.model.snapshot import Snapshot
        from kgcomplete.model.triples import Terms

        saved = self.arrays(files.GRAPH)
        terms = Terms(self.terms, int(saved["resources"]))
        return Snapshot(terms, saved["asserted"], saved["entailed"], self.settings, saved["background"])

    @cached_property
    def conditionals(self) -> tuple["Conditional", ...]:
        from kgcomplete.model.concepts import And, Conditional, Some

        def build(fields: dict[str, Any]) -> object:
            return (
                And(tuple(fields["parts"]))
                if "parts" in fields
                else (Some if "role" in fields else Conditional)(**fields)
            )

        found = []
        for source in self.sources:
            if source.conditionals and not source.background:
                with self._reading(f"{files.SOURCES}/{source.digest}.json") as path:
                    found += json.loads(path.read_bytes(), object_hook=build)
        return tuple(found)

    def model(self, task: str) -> Arrays | None:
        """What the task's last run learned, if anything."""
        return (task in self.runs and self.arrays(files.model_file(task))) or None

    def arrays(self, name: str) -> Arrays:
        from kgcomplete.store import arrays

        with self._reading(name) as path:
            return arrays.load(path)

    def sources_of(self, triple: Triple) -> list[str]:
        """The names of the sources that state a triple. One that was accepted in review may have none."""
        return [source.name for source in self.sources if self._states(source.digest, triple)]

    def _states(self, digest: str, triple: Triple) -> bool:
        from kgcomplete.store import sources

        name = f"{files.SOURCES}/{digest}.npz"
        with self._reading(name) as path:
            return self.lasting(name, [name], lambda: sources.finder(path.parent, digest))(triple)

    @cached_property
    def label(self) -> Labels:
        """`label(term)` is what people call it."""
        return Labels(self.database, self.settings.languages)

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.folder / name
        except MemoryError:
            raise
        except Exception as error:  # Each library has its own errors for bytes that make no sense.
            raise StoreError(f"The store's {name} cannot be read. Run 'kgcomplete repair'.") from error
