"""The queue of guesses to review, and recording decisions."""

from urllib.parse import quote

from flask import abort, jsonify, redirect, render_template, request
from werkzeug import Response

from kgcomplete.api.sampling import SAMPLE_SIZE, draw, measurements, reviewable_tasks
from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Triple
from kgcomplete.web.context import current_kb, require_token
from kgcomplete.web.pages.display import PAGE_SIZE, REVIEWER_COOKIE, asked_page, this_url

_LONGEST_NAME = 80
_A_YEAR = 365 * 86400


def queue() -> str:
    generation, page = current_kb().generation, asked_page()
    tasks = reviewable_tasks(generation)
    task = request.args.get("task") or next(iter(tasks), None)
    if task and task not in tasks:
        abort(404, f"No run has guessed '{task[:60]}'.")
    latest = sorted(generation.reviews, key=lambda review: review.time)[::-1]
    return render_template(
        "review.html",
        generation=generation,
        tasks=tasks,
        task=task,
        drawn=draw(generation, task) if task else None,
        goal=SAMPLE_SIZE,
        measured=[each for each in measurements(generation.reviews) if each.task == task],
        decided=latest[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        page=page,
    )


def decide() -> Response:
    """Each `decision` is a verdict and three terms, between tabs. A script sends several at once, and wants JSON."""
    require_token()
    reviewer, made = " ".join(request.form.get("reviewer", "").split())[:_LONGEST_NAME], []
    if decisions := [_decision(text) for text in request.form.getlist("decision")]:
        sampled = request.form.get("sampled") == "true"
        made = current_kb().review_all(decisions, reviewer=reviewer or "anonymous", sampled=sampled)
    if request.accept_mimetypes.best == "application/json":
        response: Response = jsonify([{"reviewer": review.reviewer, "time": review.time} for review in made])
    else:
        response = redirect(this_url(), 303)
    response.set_cookie(REVIEWER_COOKIE, quote(reviewer), max_age=_A_YEAR, httponly=True, samesite="Lax")
    return response


def _decision(text: str) -> tuple[Triple, str]:
    match text.split("\t"):
        case [verdict, s, p, o]:
            return (s, p, o), verdict
    raise RequestError("A decision is accept, reject or undo, and then three terms, with tabs between them.")
