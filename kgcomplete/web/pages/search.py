"""The results of a search."""

from flask import render_template, request

from kgcomplete.api.search import matches
from kgcomplete.api.things import description
from kgcomplete.web.context import current_kb
from kgcomplete.web.pages.display import asked_page, window


def search() -> str:
    generation = current_kb().generation
    text = request.args.get("q", "").strip()
    found = matches(generation, text)
    page = asked_page()
    shown = {term: description(generation, term) for term in found[window(page)]}
    return render_template("search.html", text=text, found=shown, total=len(found), page=page)
