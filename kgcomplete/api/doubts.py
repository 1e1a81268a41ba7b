"""`doubts`: the stated facts that are probably wrong."""

from kgcomplete.api.tables import Rows
from kgcomplete.api.tasks import check_task
from kgcomplete.api.terms import by_place, labelled, shown, term_of
from kgcomplete.model.doubt import Doubt
from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term, Triple
from kgcomplete.publishing.doubts import Doubts
from kgcomplete.store.generation import Generation


def select(generation: Generation, about: Term | None = None, task: str | None = None) -> list[Doubt]:
    """The most doubtful first; with `about`, those whose fact mentions this term."""
    check_task(task)
    raised = generation.derive(Doubts.of).raised.values()
    return [doubt for doubt in raised if (not about or about in doubt.triple) and (not task or doubt.task == task)]


def doubt_about(generation: Generation, triple: Triple) -> Doubt | None:
    """None unless the fact is among those that `select` lists."""
    return generation.derive(Doubts.of).raised.get(triple)


def doubts(generation: Generation, about: str | None, task: str | None, top: int | None) -> Rows:
    if top is not None and top < 1:
        raise RequestError("Ask for at least one doubt.")
    found = select(generation, term_of(generation, about) if about else None, task)
    return Rows(_row(generation, doubt) for doubt in found[:top])


def _row(generation: Generation, doubt: Doubt) -> dict[str, object]:
    return {
        **by_place(generation, doubt.triple),
        "doubt": doubt.doubt,
        "instead": shown(generation, doubt.instead) if doubt.instead else None,
        **labelled(generation, doubt.triple),
        "instead_label": generation.label(doubt.instead) if doubt.instead else None,
        "reason": doubt.reason,
    }
