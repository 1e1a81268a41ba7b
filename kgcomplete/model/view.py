"""Which tiers of fact a query sees."""

from dataclasses import dataclass

from kgcomplete.model.errors import RequestError

PLAUSIBLE = 0.5


@dataclass(frozen=True, slots=True)
class View:
    infer: bool = True
    threshold: float | None = None  # The lowest confidence in view; None for no guesses.

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise RequestError(f"A confidence threshold lies between 0 and 1, and {self.threshold:g} does not.")
        if self.threshold is not None and not self.infer:
            raise RequestError("Guesses rest on entailed facts, so plausible cannot be combined with infer=false.")

    @classmethod
    def of(cls, plausible: bool | float = False, infer: bool = True) -> "View":
        if isinstance(plausible, bool):
            return cls(infer, PLAUSIBLE if plausible else None)
        return cls(infer, plausible)
