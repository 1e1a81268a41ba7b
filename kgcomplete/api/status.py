"""What a store holds, and what a run added."""

from dataclasses import dataclass

from kgcomplete.api.settings import setting_line, show_settings
from kgcomplete.model.inference import Run
from kgcomplete.model.view import PLAUSIBLE
from kgcomplete.model.wording import counted, table
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters
from kgcomplete.store.manifest import Source

_FEWEST_TESTED = 20  # A share of fewer says little.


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
        head, report = f"{self.task} ({self.run.seconds:.1f} s): ", self.run.report
        if not report.basis:  # It guesses nothing, or had too little to learn from.
            return head + report.summary
        if not self.guesses:
            return f"{head}Nothing guessed at {self.run.options.min_confidence:g} or more. {report.summary}"
        counts = f"{counted(self.guesses, 'guess')}, {self.plausible:,} at {PLAUSIBLE} or more"
        counts += f"; about {self.expected_true:,} should be true."
        if self.consequences:
            counts += f" From them, {counted(self.consequences, 'more triple')} would follow."
        lines = [report.summary]
        if telling := [band for band in report.bands if band.count >= _FEWEST_TESTED]:
            bands = [(f"from {b.lowest:g}", b.count, f"{b.claimed:.2f}", f"{b.observed:.2f}") for b in telling]
            lines += table(("confidence", "tested", "claimed", "observed on hidden facts"), bands[::-1]).split("\n")
        return "\n  ".join([head + counts, *lines])


class Outcomes(list[Outcome]):
    @classmethod
    def of(cls, generation: Generation, tasks: list[str]) -> "Outcomes":
        outcomes, inferences = cls(), generation.inferences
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
    parts = [counted(source.triples, "triple")] * bool(source.triples or not source.conditionals)
    parts += [counted(source.conditionals, "conditional")] * bool(source.conditionals)
    return f"{' and '.join(parts)}{' of background' * source.background}, read as {source.syntax}"


@dataclass(frozen=True, repr=False)
class Status:
    generation: str
    sources: Sources
    settings: dict[str, list[str]]
    counts: dict[str, int]  # Triples by tier.
    reviews: dict[str, int]  # By decision.
    runs: Outcomes
    stale: bool  # Whether the guesses are older than the data.

    @classmethod
    def of(cls, generation: Generation) -> "Status":
        decisions = [review.decision for review in generation.reviews]
        return cls(
            generation.id,
            Sources(generation.sources),
            show_settings(generation),
            generation.counts,
            {"accepted": decisions.count("accept"), "rejected": decisions.count("reject")},
            Outcomes.of(generation, list(generation.runs)),
            generation.stale,
        )

    def __repr__(self) -> str:
        runs = [
            f"{o.task}: {counted(o.guesses, 'guess') if o.task != 'boxes' else 'fitted'}, {o.run.time}"
            for o in self.runs
        ]
        warning = ["The guesses are older than the data. Run 'kgcomplete complete'."] * self.stale
        sections = {
            "Sources": repr(self.sources).split("\n") if self.sources else ["None. Run 'kgcomplete load FILE'."],
            "Triples": [", ".join(f"{count:,} {tier}" for tier, count in self.counts.items())],
            "Runs": runs + warning or ["None. Run 'kgcomplete complete'."],
            "Reviews": [", ".join(f"{count:,} {decision}" for decision, count in self.reviews.items())],
            "Settings": [setting_line(key, values, most=3) for key, values in self.settings.items()],
        }
        return "\n".join("\n  ".join([title, *lines]) for title, lines in sections.items())
