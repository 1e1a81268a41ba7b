"""What a store holds, and what a run added."""

from collections import Counter
from dataclasses import dataclass

from kgcomplete.api.settings import setting_line, show_settings
from kgcomplete.model.inference import Band, Run
from kgcomplete.model.version import __version__
from kgcomplete.model.view import PLAUSIBLE
from kgcomplete.model.wording import DECIDED, counted, table
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters
from kgcomplete.store.manifest import Source

_FEWEST_TESTED = 20


def tested_bands(run: Run) -> list[Band]:
    """Those with enough cases for their shares to mean something."""
    return [band for band in run.report.bands if band.count >= _FEWEST_TESTED]


@dataclass(frozen=True, repr=False)
class Outcome:
    """What came of one task's run."""

    task: str
    guesses: int  # Made directly.
    plausible: int  # Those of them with a confidence of 0.5 or more.
    expected_true: int  # The sum of their confidences.
    consequences: int  # Further triples that follow from them.
    run: Run

    def __repr__(self) -> str:
        head = f"{self.task} ({self.run.seconds:.1f} s): "
        report = self.run.report
        if not report.basis:  # It guesses nothing, or had too little to learn from.
            return head + report.summary
        if not self.guesses:
            return f"{head}Nothing guessed at {self.run.options.min_confidence:g} or more. {report.summary}"
        counts = f"{counted(self.guesses, 'guess')}, {self.plausible:,} at {PLAUSIBLE} or more"
        counts += f"; about {self.expected_true:,} should be true."
        if self.consequences:
            counts += f" From them, {counted(self.consequences, 'more triple')} would follow."
        lines = [report.summary]
        if tested := tested_bands(self.run):
            bands = [(f"from {b.lowest:g}", b.count, f"{b.claimed:.2f}", f"{b.observed:.2f}") for b in tested]
            lines += table(("confidence", "tested", "claimed", "observed on hidden facts"), bands[::-1]).split("\n")
        return "\n  ".join([head + counts, *lines])


class Outcomes(list[Outcome]):
    @classmethod
    def of(cls, generation: Generation, tasks: list[str]) -> "Outcomes":
        outcomes = cls()
        inferences = generation.inferences
        for task in tasks:
            counts = inferences.count_by("confidence", Filters(task=task, direct=True))
            plausible = sum(count for confidence, count in counts.items() if confidence >= PLAUSIBLE)
            expected = round(sum(confidence * count for confidence, count in counts.items()))
            direct = sum(counts.values())
            consequences = inferences.count(Filters(task=task)) - direct
            outcomes.append(Outcome(task, direct, plausible, expected, consequences, generation.runs[task]))
        return outcomes

    def __repr__(self) -> str:
        return "\n".join(map(repr, self))


class Sources(list[Source]):
    def __repr__(self) -> str:
        return "\n".join(f"{source.name}: {_contents(source)}" for source in self)


def _contents(source: Source) -> str:
    parts = []
    if source.triples or not source.conditionals:
        parts.append(counted(source.triples, "triple"))
    if source.conditionals:
        parts.append(counted(source.conditionals, "conditional"))
    role = " of background" if source.background else ""
    return f"{' and '.join(parts)}{role}, read as {source.syntax}"


@dataclass(frozen=True, repr=False)
class Status:
    generation: str
    sources: Sources
    settings: dict[str, list[str]]
    counts: dict[str, int]  # Triples by tier.
    reviews: dict[str, int]  # By decision.
    runs: Outcomes
    stale: bool  # Whether the guesses are older than the data or the settings.
    notices: list[str]  # What the user should do.

    @classmethod
    def of(cls, generation: Generation) -> "Status":
        notices = [generation.outdated] if generation.outdated else []
        if any(run.version != __version__ for run in generation.runs.values()):
            notices.append("Some models are from another release. Run 'kgcomplete complete' to predict with them.")
        return cls(
            generation.id,
            Sources(generation.sources),
            show_settings(generation),
            generation.counts,
            {"accepted": 0, "rejected": 0} | Counter(DECIDED[review.decision] for review in generation.reviews),
            Outcomes.of(generation, list(generation.runs)),
            generation.stale,
            notices,
        )

    def __repr__(self) -> str:
        runs = []
        for outcome in self.runs:
            result = "fitted" if outcome.task == "boxes" else counted(outcome.guesses, "guess")
            runs.append(f"{outcome.task}: {result}, {outcome.run.time}")
        sections = {
            "Sources": repr(self.sources).split("\n") if self.sources else ["None. Run 'kgcomplete load FILE'."],
            "Triples": [", ".join(f"{count:,} {tier}" for tier, count in self.counts.items())],
            "Runs": (runs + self.notices) or ["None. Run 'kgcomplete complete'."],
            "Reviews": [", ".join(f"{count:,} {decision}" for decision, count in self.reviews.items())],
            "Settings": [setting_line(key, values, most=3) for key, values in self.settings.items()],
        }
        return "\n".join("\n  ".join([title, *lines]) for title, lines in sections.items())
