"""The stated facts that are probably wrong."""

from functools import partial

from flask import render_template, request

from kgcomplete.api.doubts import select
from kgcomplete.web.context import current_kb
from kgcomplete.web.pages.display import asked_page, window
from kgcomplete.web.pages.naming import UnclearNameError, asked_term


def doubted() -> tuple[str, int]:
    generation = current_kb().generation
    tasks = sorted({doubt.task for doubt in select(generation)})
    form = partial(render_template, "doubted.html", generation=generation, tasks=tasks)
    try:
        about = asked_term("about") if request.args.get("about", "").strip() else None
    except UnclearNameError as unclear:
        return form(unclear=unclear), 400
    found = select(generation, about, request.args.get("task"))
    page = asked_page(len(found))
    return form(doubts=found[window(page)], total=len(found), about=about, page=page), 200
