"""`evaluate`."""

from collections.abc import Sequence
from pathlib import Path

from kgcomplete import reading
from kgcomplete.api.encoder import prepare_encoder
from kgcomplete.evaluation.holdout import evaluate
from kgcomplete.evaluation.releases import against
from kgcomplete.evaluation.results import Evaluation
from kgcomplete.learning.learners import methods_by_task
from kgcomplete.methods import GUESSING_TASKS
from kgcomplete.model.errors import RequestError
from kgcomplete.model.settings import WAYS_OF_HIDING, Options
from kgcomplete.store.generation import Generation


def evaluations(
    generation: Generation, tasks: Sequence[str], ways: Sequence[str], later: Sequence[str | Path], options: Options
) -> list[Evaluation]:
    if unknown := [how for how in ways if how not in WAYS_OF_HIDING]:
        raise RequestError(f"There is no way of hiding called '{unknown[0]}'. Choose from {', '.join(WAYS_OF_HIDING)}.")
    methods = methods_by_task(tasks, options.methods, among=GUESSING_TASKS)
    prepare_encoder(generation)
    if not later:
        return evaluate(generation.snapshot, methods, ways or WAYS_OF_HIDING, options)
    if ways or options.methods:
        raise RequestError(
            "Against a later release the stored guesses are scored, so 'how' and 'methods' do not apply."
        )
    lenders = reading.Lenders(stored={source.name: source.prefixes for source in generation.sources})
    documents = reading.read(*(Path(path).expanduser() for path in later), lenders=lenders)
    return against(generation, list(methods), documents, options.seed)
