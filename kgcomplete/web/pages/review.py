"""The queue of guesses to review, and how far all reviewers have got."""

from typing import Any

from flask import Response, abort, get_template_attribute, jsonify, render_template, request

from kgcomplete.api.sampling import SAMPLE_SIZE, draw, key_of, measurements, queues
from kgcomplete.web.context import can_review, current_kb
from kgcomplete.web.pages.display import asked_page, window
from kgcomplete.web.pages.reviewers import browser, reviewer


def queue() -> str:
    state = _state()
    task = state["task"]
    holder = browser() if can_review() else None
    drawn = draw(current_kb().generation, task, holder, state["surest"]) if task else None
    groups = [group for group in current_kb().groups() if group.guesses[0].task == task] if state["surest"] else []
    return render_template("review.html", drawn=drawn, groups=groups, key_of=key_of, **state)


def progress() -> Response:
    """For an open queue: its summary, the list of decisions, and the standing decision on each `row`."""
    generation = current_kb().generation
    if request.args.get("after") == generation.id:
        return Response(status=204)
    rows = set(request.args.getlist("row"))
    in_words = get_template_attribute("parts.html", "decided")
    decisions = {
        key: {"verdict": review.decision, "own": review.reviewer == reviewer(), "html": in_words(review)}
        for review in generation.reviews
        if (key := key_of(review.triple)) in rows
    }
    state = _state()
    parts = {part: render_template(f"review-{part}.html", **state) for part in ("measured", "decided")}
    return jsonify(generation=generation.id, decisions=decisions, parts=parts)


def _state() -> dict[str, Any]:
    generation = current_kb().generation
    by_task = queues(generation)
    with_guesses = [task for task, each in by_task.items() if each.left]
    task = request.args.get("task") or next(iter(with_guesses or by_task), None)
    if task and task not in by_task:
        abort(404, f"No run has guessed '{task[:60]}'.")
    latest = sorted(generation.reviews, key=lambda review: review.time)[::-1]
    page = asked_page(len(latest))
    return {
        "generation": generation,
        "queues": by_task,
        "task": task,
        "surest": request.args.get("order") == "surest",
        "full_sample": SAMPLE_SIZE,
        "measured": [each for each in measurements(generation.reviews) if each.task == task],
        "decided": latest[window(page)],
        "page": page,
    }
