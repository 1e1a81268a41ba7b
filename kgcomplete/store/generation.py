"""One state of a store, as readers see it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pyoxigraph import DefaultGraph, NamedNode
from pyoxigraph import Store as Database

from kgcomplete.model.errors import StoreError
from kgcomplete.model.inference import Arrays, Review, Run, standing
from kgcomplete.model.memo import Memo
from kgcomplete.model.settings import Settings
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.view import View
from kgcomplete.model.vocabulary import ASSERTED, PREFIXES
from kgcomplete.store import manifest as files
from kgcomplete.store.inferences import InferenceTable
from kgcomplete.store.labels import LabelLookup
from kgcomplete.store.manifest import Manifest
from kgcomplete.store.thresholds import graphs_above

if TYPE_CHECKING:
    from kgcomplete.model.concepts import Conditional
    from kgcomplete.model.snapshot import Snapshot

T = TypeVar("T")


class Generation:
    """Immutable, and read on demand. Its folder stays for as long as this object is referenced."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.id = folder.name
        self.folder = folder
        self.manifest = manifest
        self.settings = manifest.settings
        self.runs = manifest.runs
        self.counts = manifest.counts
        self.sources = list(manifest.sources.values())
        self.user_graphs = list(manifest.user_graphs)
        self.prefixes: dict[str, str] = {}
        for source in reversed(self.sources):  # The source that was loaded first prevails.
            self.prefixes |= source.prefixes
        self.prefixes |= PREFIXES
        self.inferences = InferenceTable(folder / files.INFERENCES, folder / files.CHANGED_INFERENCES)
        self._derived = Memo()
        #: For what depends on the runs alone, such as their loaded models.
        self.of_runs = Memo()

    @property
    def outdated(self) -> str | None:
        """Why the guesses are not those that `complete` would make now, and what to do."""
        if self.lost_runs:
            return "Some guesses and models are missing. Run 'kgcomplete repair'."
        if any(self.manifest.sources_changed_since(run) for run in self.runs.values()):
            return "The guesses are older than the data. Run 'kgcomplete complete'."
        for run in self.runs.values():
            # Learning reads every setting but this one, which each write applies.
            if replace(run.settings, never_guess=self.settings.never_guess) != self.settings:
                return "The guesses are older than the settings. Run 'kgcomplete complete'."
        return None

    @property
    def stale(self) -> bool:
        return self.outdated is not None

    @property
    def lost_runs(self) -> list[Run]:
        """Those whose files a write found damaged, and left out."""
        held = self.manifest.files.keys()
        return [
            run for task, run in self.runs.items() if not held >= {files.model_file(task), files.guesses_file(task)}
        ]

    def derive(self, compute: Callable[["Generation"], T]) -> T:
        """`compute(self)`, remembered. What depends on the facts alone is derived from the `snapshot`."""
        return self._derived.get(compute, self)

    def take_over(self, earlier: "Generation") -> None:
        """The models stay loaded until they are learned again. After a rejection, say, so does the graph."""
        if (self.runs, self.lost_runs) != (earlier.runs, earlier.lost_runs):
            return
        self.of_runs = earlier.of_runs
        if self.manifest.deduction == earlier.manifest.deduction != "" and "snapshot" in vars(earlier):
            self.snapshot = earlier.snapshot

    @cached_property
    def database(self) -> Database:
        """Its real default graph holds the asserted and the entailed triples."""
        with self._reading(files.DATABASE) as path:
            return Database.read_only(str(path))

    def default_graphs(self, view: View) -> list[NamedNode | DefaultGraph]:
        """Disjoint graphs whose union is the view."""
        if not view.infer:
            return [NamedNode(ASSERTED[1:-1])]
        if view.threshold is None:
            return [DefaultGraph()]
        return [DefaultGraph(), *self.guess_graphs(view.threshold)]

    def guess_graphs(self, threshold: float) -> list[NamedNode]:
        return [NamedNode(graph[1:-1]) for graph in graphs_above(threshold, self.manifest.confidences)]

    @cached_property
    def history(self) -> list[Review]:
        """Every decision and every undo, the oldest first."""
        with self._reading(files.REVIEWS) as path:
            return [files.parse_review(line) for line in path.read_bytes().splitlines()]

    @cached_property
    def reviews(self) -> list[Review]:
        """The decisions that stand."""
        return list(self.review_by_triple.values())

    @cached_property
    def review_by_triple(self) -> dict[Triple, Review]:
        return standing(self.history)

    @cached_property
    def terms(self) -> list[Term]:
        """The names of `snapshot.terms`, without loading the rest."""
        return self._lines(files.TERMS)

    @cached_property
    def snapshot(self) -> "Snapshot":
        return self.derive(Generation._load_snapshot)

    def _load_snapshot(self) -> "Snapshot":
        return self._graph(self.terms, files.GRAPH, self.settings)

    def training_graph(self, task: str) -> "Snapshot | None":
        """The graph as it was when the task was learned, if the store has it."""
        terms, graph = files.training_files(task)
        if not self.manifest.files.keys() >= {terms, graph}:
            return None
        return self._graph(self._lines(terms), graph, self.runs[task].settings)

    def _lines(self, name: str) -> list[str]:
        with self._reading(name) as path:
            return path.read_bytes().decode().split("\n")

    def _graph(self, names: list[Term], file: str, settings: Settings) -> "Snapshot":
        from kgcomplete.model.snapshot import Snapshot
        from kgcomplete.model.triples import Terms

        saved = self.arrays(file)
        terms = Terms(names, int(saved["resources"]))
        return Snapshot(terms, saved["asserted"], saved["entailed"], settings, saved["background"])

    @cached_property
    def conditionals(self) -> tuple["Conditional", ...]:
        from kgcomplete.model.concepts import conditionals_from_json

        found: list[Conditional] = []
        for source in self.sources:
            if source.conditionals and not source.background:
                with self._reading(f"{files.SOURCES}/{source.digest}.json") as path:
                    found += conditionals_from_json(path.read_bytes())
        return tuple(found)

    def model(self, task: str) -> Arrays | None:
        """What the task's last run learned, if anything."""
        if task not in self.runs:
            return None
        return self.arrays(files.model_file(task)) or None

    def arrays(self, name: str, prefix: str = "") -> Arrays:
        from kgcomplete.store import arrays

        with self._reading(name) as path:
            return arrays.load(path, prefix)

    def sources_of(self, triple: Triple, *, background: bool = False) -> list[str]:
        """The names of the sources that assert a triple. One that was accepted in review may have none.

        The background asserts nothing, so it counts only if asked for.
        """
        finders = self._derived.get(Generation._finders, self, background, key=background)
        return [name for name, states in finders.items() if states(triple)]

    def _finders(self, background: bool) -> dict[str, Callable[[Triple], bool]]:
        from kgcomplete.store import sources

        finders = {}
        for source in self.sources:
            if background or not source.background:
                with self._reading(f"{files.SOURCES}/{source.digest}.npz") as path:
                    finders[source.name] = sources.finder(path.parent, source.digest)
        return finders

    @cached_property
    def label(self) -> LabelLookup:
        """`label(term)` is what people call it."""
        return LabelLookup(self.database, self.settings.languages)

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.folder / name
        except MemoryError:
            raise
        except Exception as error:  # Each library has its own errors for bytes that make no sense.
            raise StoreError(f"The store's {name} cannot be read. Run 'kgcomplete repair'.") from error
