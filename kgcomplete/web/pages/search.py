"""The results of a search, and the names that complete a field."""

from flask import Response, jsonify, render_template, request

from kgcomplete.api.search import matches, meanings, similar, summaries, typable
from kgcomplete.web.context import current_kb
from kgcomplete.web.pages.display import asked_page, window

_MOST_COMPLETIONS = 12


def search() -> str:
    generation = current_kb().generation
    text = request.args.get("q", "").strip()
    found = matches(generation, text)
    page = asked_page(len(found))
    shown = summaries(generation, found[window(page)] or similar(generation, text), text)
    return render_template("search.html", text=text, results=shown, total=len(found), page=page)


def names() -> Response:
    generation = current_kb().generation
    text = request.args.get("q", "")
    is_property = request.args.get("kind") == "property"
    found = summaries(generation, meanings(generation, text, is_property)[:_MOST_COMPLETIONS], text)
    return jsonify([{"value": typable(generation, each, is_property), "label": each.caption} for each in found])
