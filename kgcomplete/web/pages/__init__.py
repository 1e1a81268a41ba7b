"""The pages for people. A page's module is imported when it is first asked for, so SPARQL does not wait for NumPy."""

from collections.abc import Callable
from pathlib import PurePath
from pkgutil import resolve_name
from typing import Any

from flask import Blueprint, render_template, request
from flask.blueprints import BlueprintSetupState
from werkzeug import Response

from kgcomplete.web.failures import as_plain_text, describe_failure
from kgcomplete.web.pages import reviewers
from kgcomplete.web.pages.display import TEMPLATE_GLOBALS

routes = Blueprint("pages", __name__, static_folder="static", template_folder="templates")

# The server chooses a pool of workers by the path: see server/roles.py.
_PAGES = {
    "/": "overview:home",
    "/run/<id>": "overview:run",
    "/search": "search:search",
    "/names": "search:names",
    "/guesses": "guesses:guesses",
    "/export/guesses.<any(csv, tsv):format>": "guesses:download",
    "/entity": "entity:entity",
    "/fact": "fact:fact",
    "/query": "editor:editor",
    "/shares": "shares:shares",
    "/shares.svg": "shares:boxes",
    "/place": "place:place",
    "/doubted": "doubted:doubted",
    "/review": "review:queue",
    "/review/progress": "review:progress",
}
# A form posts to its own page, so that no field says where to go next.
_FORMS = {"/query": "editor:editor", **dict.fromkeys(("/fact", "/review", "/doubted"), "deciding:decide")}


def _lazy(view: str) -> Callable[..., Any]:
    return lambda **parts: resolve_name(f"{__name__}.{view}")(**parts)


for path, view in _PAGES.items():
    routes.add_url_rule(path, view.partition(":")[2], _lazy(view))
for path, view in _FORMS.items():
    routes.add_url_rule(path, f"post_{path[1:]}", _lazy(view), methods=["POST"])
routes.after_request(reviewers.recognise_later)


@routes.record_once
def _prepare_templates(state: BlueprintSetupState) -> None:
    templates = state.app.jinja_env
    templates.trim_blocks = templates.lstrip_blocks = True
    templates.globals |= TEMPLATE_GLOBALS
    templates.filters |= {"number": "{:,}".format, "percent": "{:.0%}".format, "rating": "{:.2f}".format}
    templates.filters["file_name"] = lambda source: PurePath(source).name  # Folders would tell of the server's disk.


@routes.errorhandler(Exception)
def _as_page(error: Exception) -> tuple[str, int]:
    message, status = describe_failure(error)
    return render_template("failure.html", message=message, error=error), status


@routes.app_errorhandler(404)
def _not_found(error: Exception) -> tuple[str, int] | Response:
    """A browser at an unknown address gets the navigation, and a program gets plain text."""
    wants_page = request.accept_mimetypes.best_match(["text/plain", "text/html"]) == "text/html"
    if request.blueprint == routes.name or (wants_page and not request.url_rule):
        return _as_page(error)
    return as_plain_text(error)
