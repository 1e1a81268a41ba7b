"""`predict`, for the terms that people type."""

import logging
from collections.abc import Sequence
from functools import cache, partial
from typing import TypeAlias

import numpy as np

from kgcomplete.answering.models import warm_up
from kgcomplete.answering.predict import Prediction, Question, check_question, predict
from kgcomplete.api.terms import term_of
from kgcomplete.methods import GUESSING_TASKS
from kgcomplete.methods.tasks import task_for
from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import TYPE
from kgcomplete.model.wikidata import as_property
from kgcomplete.store.generation import Generation

Asked: TypeAlias = tuple[str | None, str | None, str | None]


def load_models(generation: Generation, predicate: str) -> None:
    asked = predicate != "?" and task_for(as_property(term_of(generation, predicate)), generation.settings)
    for task in [asked] if asked else GUESSING_TASKS:
        warm_up(generation, task)


def predictions(generation: Generation, asked: Sequence[Asked], top: int, strict: bool) -> list[list[Prediction]]:
    term, posed = cache(partial(term_of, generation)), dict[Asked, list[Question]]()
    for texts in dict.fromkeys(asked):
        try:
            s, p, o = (term(text) if text and text != "?" else None for text in texts)
            if (s, p, o).count(None) > 1:
                raise RequestError("Only one term of a question may be '?'.")
            check_question(generation, (s, as_property(p or TYPE), o))
            posed[texts] = [(s, each, o) for each in ([as_property(p)] if p else _properties(generation, s, o))]
        except RequestError as error:
            if strict:
                raise
            logging.getLogger("kgcomplete").warning("No answer to '%s %s %s': %s", *texts, error)
    found = iter(predict(generation, [question for some in posed.values() for question in some], top))
    answers = {texts: [each for _ in some for each in next(found)] for texts, some in posed.items()}
    for texts, ranked in answers.items():
        if not texts[1] or texts[1] == "?":  # A known triple is rated 1.
            ranked[:] = sorted((each for each in ranked if each.confidence < 1), key=lambda e: -e.confidence)[:top]
    return [answers.get(texts, []) for texts in asked]


def _properties(generation: Generation, subject: Term | None, object: Term | None) -> list[Term]:
    """Those that the graph uses and that could join these two."""
    graph, facts = generation.snapshot, {"links": generation.snapshot.links}
    from_class, to_class = np.isin(graph.terms.ids([subject or "", object or ""]), graph.classes)
    if to_class:
        facts |= {"subclasses": graph.hierarchy_facts} if from_class else {"types": graph.type_facts}
    if not generation.runs:
        raise RequestError("Nothing was learned yet. Run 'kgcomplete complete'.")
    learned = [task for task in facts if task in generation.runs and generation.runs[task].report.basis]
    return [graph.terms[p] for task in learned for p in np.unique(facts[task][:, 1])]
