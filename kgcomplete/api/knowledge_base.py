"""The verbs that users call. Each imports what it needs, so that a query does not wait for NumPy."""

import os
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kgcomplete.api.settings import checked, known_key, listed, show_settings
from kgcomplete.api.tables import Rows
from kgcomplete.api.tasks import check_task
from kgcomplete.api.terms import as_decided, as_held, by_place, labelled, term_of
from kgcomplete.learning.learners import TASKS
from kgcomplete.methods import GUESSING_TASKS
from kgcomplete.model.answer import Answer, Grounds
from kgcomplete.model.errors import RequestError
from kgcomplete.model.proof import Findings
from kgcomplete.model.settings import Effort, Options
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.view import PLAUSIBLE, View
from kgcomplete.model.wikidata import as_property
from kgcomplete.model.wording import counted
from kgcomplete.store import integrity
from kgcomplete.store.directory import Store
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters

if TYPE_CHECKING:
    import rdflib

    from kgcomplete.answering.explain import Explanation
    from kgcomplete.answering.predict import Prediction
    from kgcomplete.api.applying import Applied
    from kgcomplete.api.erasing import Erased
    from kgcomplete.api.listing import Group
    from kgcomplete.api.predicting import Asked
    from kgcomplete.api.status import Outcomes, Sources, Status
    from kgcomplete.api.suggesting import Suggestion
    from kgcomplete.api.term_tables import TermTable
    from kgcomplete.evaluation.results import Evaluation
    from kgcomplete.exchange.push import Pushed
    from kgcomplete.model.document import Document
    from kgcomplete.model.inference import Review
    from kgcomplete.publishing.decisions import Verdict
    from kgcomplete.query.results import Result


class KnowledgeBase:
    """A store. Terms may be given as `<iri>`, as prefixed names, or as unambiguous labels."""

    def __init__(self, store: str | Path | None = None) -> None:
        self.store = Store(store or os.environ.get("KGCOMPLETE_STORE") or "kgcomplete-store")
        self._pinned: Generation | None = None
        self._checked = ""

    def __repr__(self) -> str:
        if not self.store.newest():
            return f"<KnowledgeBase {self.store.path}: nothing loaded>"
        tiers = ", ".join(f"{count:,} {tier}" for tier, count in self.generation.counts.items())
        return f"<KnowledgeBase {self.store.path}: {counted(len(self.generation.sources), 'source')}; {tiers}>"

    @property
    def generation(self) -> Generation:
        """The store as it is now."""
        generation = self._pinned or self.store.current()
        if not self._pinned and generation.id != self._checked:
            if integrity.missing(generation):
                from kgcomplete.api import writing

                writing.rebuild(self.store)  # As after restoring a backup. It trains nothing.
                generation = self.store.current()
            self._checked = generation.id
        return generation

    def pinned(self) -> Self:
        """A view that goes on reading the present generation, whatever is written meanwhile."""
        generation, view = self.generation, copy(self)
        view._pinned = generation
        return view

    # Writing

    def create(self) -> Self:
        """Make an empty store, unless there is one."""
        if not self.store.newest():
            self.load()
        return self

    def load(
        self,
        *sources: "str | Path | rdflib.Graph | Document",
        name: str | None = None,
        background: bool = False,
        **options: Any,
    ) -> "Sources":
        """Add files, folders or rdflib graphs, and deduce. The same path or `name` replaces its earlier version.

        The other options are those of the command, such as `endpoint` and `base`.
        """
        from kgcomplete.api import loading, writing

        documents = loading.read_sources(self.store, sources, name=name, **options)
        paths = (Path(source).expanduser() for source in sources if isinstance(source, str | Path))
        return writing.load(self.store, documents, [path for path in paths if path.is_dir()], name, background)

    def unload(self, *names: str | Path) -> "Sources":
        """Drop sources, by name or path. A folder stands for all that were loaded from it."""
        from kgcomplete.api import writing

        return writing.unload(self.store, names)

    def config(self, key: str | None = None, *values: str | float | list[str]) -> dict[str, list[str]]:
        """Change a setting, if values are given. Returns that setting, or all of them."""
        key = key and known_key(key)
        if key and values:
            from kgcomplete.api import writing

            texts = [str(text) for value in values for text in (value if isinstance(value, list) else [value])]
            writing.configure(self.store, key, texts or ["none"])
        now = show_settings(self.generation)
        return {key: now[key]} if key else now

    def complete(
        self,
        only: str | Sequence[str] = TASKS,
        *,
        methods: str | Sequence[str] = (),
        min_confidence: float = 0.1,
        effort: Effort = "normal",
        seed: int = 0,
        device: str = "cpu",
        cluster: str | None = None,
    ) -> "Outcomes":
        """Learn and store guesses. The tasks that are left out keep theirs."""
        from kgcomplete.api import training

        self.store.current()
        options = checked(Options(listed(methods), float(min_confidence), effort, seed, device))
        return training.complete(self.store, listed(only), options, cluster)

    def review(
        self, decision: str, subject: str, predicate: str, object: str, *, instead: str | None = None, **options: Any
    ) -> "Review":
        """Accept or reject a guess, mark a stated fact wrong or right, or undo that. The options are `review_all`'s.

        `instead` is the object that a wrong fact should have.
        """
        if instead and decision != "wrong":
            raise RequestError("Only a fact that is wrong can have another object instead.")
        return self._record([self._verdict(decision, (subject, predicate, object), instead)], **options)[0]

    def review_all(self, decisions: str | Path | Iterable[tuple[Triple, str]], **options: Any) -> list["Review"]:
        """Many decisions in one write: pairs of triple and decision, or an exported table with a `decision` column.

        `reviewer` is by default the login. `sampled` says that the guesses were drawn at random. A decision that
        another is in the way of raises a ConflictError, unless `overrule` withdraws that one.
        """
        if isinstance(decisions, str | Path):
            from kgcomplete.exchange.returned import read_decisions

            decisions = read_decisions(Path(decisions))
        return self._record([self._verdict(decision, triple) for triple, decision in decisions], **options)

    def review_group(self, decision: str, group: str, **options: Any) -> list["Review"]:
        """One decision on all the guesses of one of `groups`, given by its id."""
        from kgcomplete.api.listing import group_called

        guesses = group_called(self.generation, group).guesses
        return self.review_all([(guess.triple, decision) for guess in guesses], **options)

    def _verdict(self, decision: str, typed: Triple, instead: str | None = None) -> "Verdict":
        from kgcomplete.publishing.decisions import Verdict

        in_store = as_decided if decision == "undo" else as_held
        return Verdict(in_store(self.generation, self.triple(*typed)), decision, instead and self.term(instead))

    def _record(
        self, verdicts: list["Verdict"], *, reviewer: str | None = None, sampled: bool = False, overrule: bool = False
    ) -> list["Review"]:
        from kgcomplete.api import writing

        return writing.review(self.store, verdicts, reviewer, sampled=sampled, overrule=overrule)

    def apply(self, path: str | Path, *, dry_run: bool = False) -> "Applied":
        """Write the decisions made in review into a file that was loaded."""
        from kgcomplete.api.applying import apply

        return apply(self.store, path, dry_run)

    def erase(self) -> "Erased":
        """Remove from the disk every trace of what was unloaded. Models that saw it are trained again."""
        from kgcomplete.api.erasing import erase

        return erase(self.store)

    def is_damaged(self) -> bool:
        """Reads every byte of the store, and changes none."""
        return bool(self.store.newest() and integrity.damaged(self.store.current()))

    def repair(self) -> list[str]:
        """Check every file, and rebuild the databases and models that are damaged. Returns the damaged files."""
        from kgcomplete.api import training

        self.store.current()
        return training.repair(self.store)

    # Reading

    def term(self, text: str) -> Term:
        return term_of(self.generation, text)

    def triple(self, subject: str, predicate: str, object: str) -> Triple:
        return self.term(subject), as_property(self.term(predicate)), self.term(object)

    def status(self) -> "Status":
        from kgcomplete.api.status import Status

        return Status.of(self.generation)

    def search(self, text: str, *, top: int = 20) -> Rows:
        """Things with every word in one of their names, the best match first."""
        from kgcomplete.api.search import search

        return search(self.generation, text, top)

    def sample(self, task: str, *, reviewer: str | None = None, surest: bool = False) -> Rows:
        """The next guesses to review, drawn at random or the surest first. Reviewers get different ones."""
        from kgcomplete.api.sampling import sample

        return sample(self.generation, task, reviewer, surest)

    def history(self, about: str | None = None) -> Rows:
        """Every decision and undo, the oldest first; with `about`, those that mention this term."""
        generation, term = self.generation, about and self.term(about)
        return Rows(
            {"time": review.time, "reviewer": review.reviewer, "decision": review.decision}
            | by_place(generation, review.triple)
            | labelled(generation, review.triple)
            for review in generation.history
            if not term or term in review.triple
        )

    def sparql(self, text: str, *, plausible: bool | float = False, infer: bool = True, **options: Any) -> "Result":
        """Oxigraph's own result, computed as it is read. The options are those of `run_query`."""
        from kgcomplete.query.sparql import run_query

        return run_query(self.generation, text, View.of(plausible, infer), **options)

    def query(self, text: str, *, plausible: bool | float = False, infer: bool = True, **options: Any) -> Any:
        """Rows of Python values for SELECT, a bool for ASK, and an `rdflib.Graph` for CONSTRUCT and DESCRIBE.

        `plausible` is True for the guesses at 0.5 and over, or a threshold. `annotate=True` adds `_confidence`.
        """
        from kgcomplete.api.values import to_python
        from kgcomplete.query.results import remote_failures

        view = self.pinned()  # Referenced until the last row is read.
        with remote_failures(text):
            return to_python(view.sparql(text, plausible=plausible, infer=infer, **options))

    def guesses(
        self,
        about: str | None = None,
        *,
        min_confidence: float = PLAUSIBLE,
        task: str | None = None,
        direct: bool = False,
    ) -> Rows:
        """The stored guesses, the most confident first; with `about`, those that mention this term.

        `direct` leaves out those that only follow from another.
        """
        check_task(task)
        generation = self.generation
        lowest = View(threshold=min_confidence).threshold
        filters = Filters(lowest, about=about and self.term(about), task=task, direct=direct)
        return Rows(
            by_place(generation, guess.triple)
            | {"confidence": guess.confidence, "method": guess.method, "reason": guess.reason}
            | labelled(generation, guess.triple)
            for guess in generation.inferences.select(filters, evidence=False)
        )

    def doubts(self, about: str | None = None, *, task: str | None = None, top: int | None = None) -> Rows:
        """Stated facts that are probably wrong, the most doubtful first; with `about`, those that mention it."""
        from kgcomplete.api.doubts import doubts

        return doubts(self.generation, about, task, top)

    def groups(self) -> list["Group"]:
        """Plausible guesses that one near-certain rule explains, and that can be decided together."""
        from kgcomplete.api.listing import groups

        return self.generation.derive(groups)

    def predict(self, subject: str | None, predicate: str | None, object: str | None = None, *, top: int = 10) -> Rows:
        """The best answers for the place that is None or "?". With no open place, the triple's confidence."""
        generation = self.generation
        [found] = self.predict_all([(subject, predicate, object)], top=top, reasons=True)
        return Rows(
            by_place(generation, answer.triple)
            | {"confidence": answer.confidence, "reason": answer.reason}
            | labelled(generation, answer.triple)
            for answer in found
        )

    def predict_all(
        self, questions: Iterable["Asked"], *, top: int = 10, strict: bool = True, reasons: bool = False
    ) -> list[list["Prediction"]]:
        """The answers to each question. Unless `strict`, one that cannot be answered gets a warning and none."""
        from kgcomplete.answering.predict import with_reasons
        from kgcomplete.api.predicting import predictions

        generation = self.generation
        answers = predictions(generation, list(questions), top, strict)
        return with_reasons(generation, answers) if reasons else answers

    def suggest(self, label: str, definition: str = "", *, thing: bool = False, top: int = 5) -> "Suggestion":
        """Where a class, or a thing, that is not in the graph would go, and whether it seems to exist already."""
        from kgcomplete.api.suggesting import suggest

        return suggest(self.generation, label, definition, thing, top)

    def suggest_table(self, path: str | Path, *, thing: bool = False, top: int = 5) -> "TermTable":
        """`suggest` for each row of a table."""
        from kgcomplete.api.term_tables import suggest_table
        from kgcomplete.reading.content import bytes_of

        return suggest_table(self.generation, bytes_of(Path(path).expanduser()), str(path), thing, top)

    def explain(self, subject: str, predicate: str, object: str) -> "Explanation":
        """The source of an asserted triple, the proof of an entailed one, or why a guess was or was not made."""
        from kgcomplete.api.explaining import explanation

        return explanation(self.generation, self.triple(subject, predicate, object))

    def probability(self, question: str, **options: Any) -> Answer:
        """The share of C that is D, for a question of the form `(D | C)`."""
        from kgcomplete.query.probability import probability

        return probability(self.generation, question, **options)

    def explain_probability(self, question: str, **options: Any) -> Grounds:
        """The answer, with the conditionals and axioms that fix each of its bounds."""
        from kgcomplete.query.probability import explain_probability

        return explain_probability(self.generation, question, **options)

    def plot(self, *concepts: str, **options: Any) -> str:
        """An SVG picture of a few concepts, or of those in some questions, as boxes."""
        from kgcomplete.query.probability import plot

        return plot(self.generation, concepts, **options)

    def check(self) -> Findings:
        """Clashes, unsatisfiable classes and contradictory conditionals, with their proofs."""
        from kgcomplete.deduction import check
        from kgcomplete.query.probability import contradictions, partly_tested

        generation = self.generation
        found = check(generation.snapshot)
        return replace(found, contradictions=tuple(contradictions(generation)), partly_tested=partly_tested(generation))

    def evaluate(
        self,
        only: str | Sequence[str] = GUESSING_TASKS,
        *,
        how: str | Sequence[str] = (),
        against: str | Path | Sequence[str | Path] = (),
        methods: str | Sequence[str] = (),
        effort: Effort = "normal",
        seed: int = 0,
    ) -> list["Evaluation"]:
        """Hide facts from the graph, by default in each of four ways, and report how well they are guessed.

        With the files of a later release as `against`, hide nothing, and score what is stored.
        """
        from kgcomplete.api.evaluating import evaluations

        options = checked(Options(listed(methods), effort=effort, seed=seed))
        later = [against] if isinstance(against, str | Path) else list(against)
        return evaluations(self.generation, listed(only), listed(how), later, options)

    def export(self, format: str = "tsv", **options: Any) -> Iterator[bytes]:
        """The guesses as a file's bytes."""
        from kgcomplete.exchange.export import export

        return export(self.generation, format, **options)

    def export_to(self, path: str | Path, format: str | None = None, **options: Any) -> None:
        """Write `export` to a file, whole or not at all. The format is by default that of its extension."""
        from kgcomplete.exchange.export import format_for, save

        file = Path(path).expanduser()
        save(self.export(format or format_for(file), **options), file)

    def push(self, url: str, graph: str, **options: Any) -> "Pushed":
        """Replace a graph of another store with the guesses."""
        from kgcomplete.exchange.push import push

        return push(self.generation, url, graph, **options)

    def graph(self, *, plausible: bool | float = False, infer: bool = True) -> "rdflib.Graph":
        """A read-only `rdflib.Graph`."""
        from kgcomplete.api.graph import rdflib_graph

        return rdflib_graph(self.generation, View.of(plausible, infer))
