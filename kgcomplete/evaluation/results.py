"""What `evaluate` returns."""

from dataclasses import astuple, dataclass, field
from typing import Any

from kgcomplete.evaluation.ranking import Ranking
from kgcomplete.model.inference import Band
from kgcomplete.model.wording import counted, table


@dataclass(frozen=True, slots=True)
class Threshold:
    lowest: float
    guesses: int
    precision: float
    recall: float


@dataclass(frozen=True, slots=True, repr=False)
class Evaluation:
    """Precision and `Band.observed` count a guess as wrong unless the graph has it, so they are lower bounds."""

    task: str
    how: str  # The way of hiding; against a later release, "added" for old terms and "new" for new ones.
    summary: str
    hidden: int = 0  # The facts sought, with the classes above them that went too.
    f1_at_half: float = 0  # Of what `plausible=true` gives.
    verifiable: float = 1.0  # The estimated share of the true guesses that are among the hidden facts.
    thresholds: tuple[Threshold, ...] = ()
    bands: tuple[Band, ...] = ()
    best_f1: dict[str, float] = field(default_factory=dict)  # By method, and for baselines.
    rankings: tuple[Ranking, ...] = ()  # For links.

    @property
    def title(self) -> str:
        return f"{self.task}, {self.how}"

    def __repr__(self) -> str:
        if not self.hidden:
            return f"{self.title}: {self.summary}"
        verified = f" It has an estimated {self.verifiable:.0%} of the true ones." if self.verifiable < 0.995 else ""
        parts = [
            f"{self.title}: {counted(self.hidden, 'fact')} sought, F1 {self.f1_at_half:.2f} at 0.5. {self.summary}\n"
            f"A guess counts as right only if the graph has it, so precision is at least what is shown.{verified}",
            table(("threshold", "guesses", "precision", "recall"), map(_rounded, self.thresholds)),
            table(("confidence from", "guesses", "claimed", "observed"), map(_rounded, self.bands)),
        ]
        if self.best_f1:
            parts.append(table(("method", "best F1"), ((name, f"{f1:.2f}") for name, f1 in self.best_f1.items())))
        if self.rankings:
            rows = ((relation or "all", *figures) for relation, *figures in map(_rounded, self.rankings))
            parts.append(table(("relation", "links", "MRR", "hits@1", "hits@3", "hits@10"), rows))
        return "\n\n".join(parts)


def _rounded(row: Any) -> list[object]:
    return [f"{value:.2f}" if isinstance(value, float) else value for value in astuple(row)]
