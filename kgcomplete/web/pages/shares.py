"""The probability page: what share of one concept is another."""

from html import escape

from flask import Response, render_template, request

from kgcomplete.api.shares import class_names, example_questions
from kgcomplete.model.answer import Basis, percent
from kgcomplete.model.errors import RequestError
from kgcomplete.web.context import current_kb, required
from kgcomplete.web.failures import describe_failure

_RESTS_ON = {
    Basis.AXIOMS: "The axioms, which fix it.",
    Basis.STATED: "The stated shares.",
    Basis.COUNT: "A count of the known members.",
    Basis.COUNT_AND_BOXES: "A count of the few known members, drawn towards what the fitted boxes expect.",
    Basis.BOXES: "The fitted boxes, because no member is known.",
    Basis.GUESSES: "The known members, the guesses by their confidence, and what seems to be missing beyond them.",
}


def shares() -> tuple[str, int]:
    kb = current_kb()
    target = request.args.get("target", "").strip()
    given = request.args.get("given", "").strip()
    question = f"({target} | {given or 'Thing'})"
    grounds = message = None
    status = 200
    try:
        if target:
            grounds = kb.explain_probability(question, plausible=_is_plausible())
    except RequestError as error:
        message, status = describe_failure(error)
    return render_template(
        "shares.html",
        target=target,
        given=given,
        plausible="true" if _is_plausible() else None,
        question=question,
        grounds=grounds,
        message=message,
        choices=class_names(kb.generation),
        examples=example_questions(kb.generation),
        Basis=Basis,
        rests_on=_RESTS_ON,
        percent=percent,
    ), status


def boxes() -> Response:
    """Apart from the page, because fitting the picture takes longer than answering."""
    try:
        picture = current_kb().plot(required("q"), plausible=_is_plausible())
    except RequestError as error:
        text = f'<text y="20" font-family="sans-serif" font-size="14" fill="gray">{escape(str(error))}</text>'
        picture = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 30">{text}</svg>'
    return Response(picture, mimetype="image/svg+xml")


def _is_plausible() -> bool:
    return request.args.get("plausible") == "true"
