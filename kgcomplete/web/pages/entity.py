"""The page of a thing, class or property."""

from flask import abort, render_template, request

from kgcomplete.api.facts import facts_about
from kgcomplete.api.placement import placement
from kgcomplete.api.things import description
from kgcomplete.model.terms import is_resource
from kgcomplete.web.context import current_kb
from kgcomplete.web.pages.display import asked_page, asked_term, window

_FIRST_FEW = slice(0, 5)


def entity() -> str:
    """With `place` and `property`, only that row of the table, in pages."""
    generation = current_kb().generation
    thing = asked_term("term")
    if thing not in generation.snapshot.terms or not is_resource(thing):
        abort(404, f"No source describes {thing[:200]}.")
    only = asked_term("property") if "property" in request.args else None
    page = asked_page()
    part = window(page) if only else _FIRST_FEW
    groups = facts_about(generation, thing, part, place=request.args.get("place"), predicate=only)
    return render_template(
        "entity.html",
        thing=thing,
        counts=generation.counts,
        description=description(generation, thing),
        groups=groups,
        placement=None if only else placement(generation, thing),
        only=only,
        page=page,
        total=max((listed.total for group in groups for listed in group.tiers.values()), default=0),
    )
