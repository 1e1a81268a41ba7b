"""`predict`, for the terms that people type."""

import logging
from collections.abc import Sequence
from functools import cache, partial
from itertools import chain, islice
from typing import TypeAlias

import numpy as np

from kgcomplete.answering.predict import Prediction, check_question, check_terms, predict
from kgcomplete.api.terms import term_of
from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Question, Term
from kgcomplete.model.wikidata import as_property
from kgcomplete.store.generation import Generation

log = logging.getLogger("kgcomplete")

Asked: TypeAlias = tuple[str | None, str | None, str | None]


def predictions(generation: Generation, asked: Sequence[Asked], top: int, strict: bool) -> list[list[Prediction]]:
    term = cache(partial(term_of, generation))
    posed: dict[Asked, list[Question]] = {}
    for texts in dict.fromkeys(asked):
        try:
            subject, predicate, value = (None if _is_open(text) else term(text) for text in texts)
            posed[texts] = _questions(generation, subject, predicate, value)
        except RequestError as error:
            if strict:
                raise
            log.warning("No answer to '%s %s %s': %s", *texts, error)

    found = iter(predict(generation, [question for questions in posed.values() for question in questions], top))
    answers: dict[Asked, list[Prediction]] = {}
    for texts, questions in posed.items():
        answers[texts] = list(chain.from_iterable(islice(found, len(questions))))
        if _is_open(texts[1]):
            new = [prediction for prediction in answers[texts] if prediction.confidence < 1]
            answers[texts] = sorted(new, key=lambda prediction: -prediction.confidence)[:top]
        elif not answers[texts] and not any(map(_is_open, texts)):
            cause = "It is or implies something rejected or covered by never-guess, or links a thing to itself."
            log.warning("No answer to '%s %s %s': %s", *texts, cause)
    return [answers.get(texts, []) for texts in asked]


def _is_open(text: str | None) -> bool:
    return not text or text == "?"


def _questions(
    generation: Generation, subject: Term | None, predicate: Term | None, value: Term | None
) -> list[Question]:
    """One, or with an open predicate, one for each that might fit."""
    if (subject, predicate, value).count(None) > 1:
        raise RequestError("Only one term of a question may be '?'.")
    if predicate:
        check_question(generation, (subject, as_property(predicate), value))
        return [(subject, as_property(predicate), value)]
    check_terms(generation.snapshot, [term for term in (subject, value) if term])
    return [(subject, each, value) for each in _properties(generation, subject, value)]


def _properties(generation: Generation, subject: Term | None, object: Term | None) -> list[Term]:
    """Those that the graph uses and that could join these two."""
    graph = generation.snapshot
    facts = {"links": graph.links}
    from_class, to_class = np.isin(graph.terms.ids([subject or "", object or ""]), graph.classes)
    if to_class and from_class:
        facts["subclasses"] = graph.hierarchy_facts
    elif to_class:
        facts["types"] = graph.type_facts
    if not generation.runs:
        raise RequestError("Nothing was learned yet. Run 'kgcomplete complete'.")
    learned = [task for task in facts if task in generation.runs and generation.runs[task].report.basis]
    return [graph.terms[p] for task in learned for p in np.unique(facts[task][:, 1]) if not graph.obsolete[p]]
