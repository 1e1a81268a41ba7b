"""The probability page: what share of one concept is another."""

from html import escape
from itertools import pairwise

from flask import Response, render_template, request

from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term
from kgcomplete.query.probability import class_names, reasoner
from kgcomplete.store.generation import Generation
from kgcomplete.web.context import current_kb, preload, required
from kgcomplete.web.failures import describe_failure

_MOST_CHOICES = 1000


def shares() -> tuple[str, int]:
    kb, choices = current_kb(), preload(class_names)
    typed = (request.args.get(field, "").strip() for field in ("target", "given"))
    target, given = (choices.get(text, text) for text in typed)
    question, grounds, message, status = f"({target} | {given or 'Thing'})", None, None, 200
    try:
        grounds = kb.explain_probability(question) if target else None
    except RequestError as error:
        message, status = describe_failure(error)
    return render_template(
        "shares.html",
        target=target,
        given=given,
        question=question,
        grounds=grounds,
        message=message,
        choices=preload(_offered),
        examples=preload(_examples),
    ), status


def boxes() -> Response:
    """Apart from the page, because fitting the picture takes longer than answering."""
    preload(reasoner)
    try:
        picture = current_kb().plot(required("q"))
    except RequestError as error:
        text = f'<text y="20" font-family="sans-serif" font-size="14" fill="gray">{escape(str(error))}</text>'
        picture = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 30">{text}</svg>'
    return Response(picture, mimetype="image/svg+xml")


def _offered(generation: Generation) -> dict[str, str]:
    listed = list(generation.derive(class_names).items())[:_MOST_CHOICES]
    return {typed: generation.label(term) for term, typed in listed}


def _examples(generation: Generation) -> list[tuple[Term, Term]]:
    """Pairs of target and condition: two that conditionals speak of, and large classes with their parents."""
    graph = generation.snapshot
    stated = list(dict.fromkeys(c.target for c in generation.conditionals if isinstance(c.target, str)))
    children, parents = graph.parents.nonzero()
    largest = (-graph.class_sizes[children]).argsort(kind="stable")[:3]
    return list(pairwise(stated[:2])) + [(graph.terms[children[at]], graph.terms[parents[at]]) for at in largest]
