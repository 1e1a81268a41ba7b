"""The page of one triple, with everything that speaks for or against it."""

from functools import partial

from flask import redirect, render_template, request
from werkzeug import Response

from kgcomplete.api.doubts import doubt_about
from kgcomplete.api.evidence import on_record, path_of, profile
from kgcomplete.api.terms import as_held
from kgcomplete.web.context import current_kb
from kgcomplete.web.pages.display import this_url
from kgcomplete.web.pages.naming import UnclearNameError, asked_term


def fact() -> str | tuple[str, int] | Response:
    """Only `full=true` asks the models, and the server keeps workers for that. A guess is first shown as stored."""
    generation = current_kb().generation
    if not all(request.args.get(field, "").strip() for field in "spo"):
        return render_template("why.html")
    try:
        typed = current_kb().triple(asked_term("s"), asked_term("p", is_property=True), asked_term("o"))
    except UnclearNameError as unclear:
        return render_template("why.html", unclear=unclear), 400
    triple = as_held(generation, typed)
    page = partial(
        render_template, "fact.html", generation=generation, path_of=path_of, doubt=doubt_about(generation, triple)
    )
    if request.args.get("full") == "true":
        weighed = current_kb().explain(*triple)
        return page(found=weighed, profile=profile(generation, triple) if weighed.contributions else None)
    found = on_record(generation, triple)
    return page(found=found, deferred=found.is_direct_guess) if found else redirect(this_url(full="true"))
