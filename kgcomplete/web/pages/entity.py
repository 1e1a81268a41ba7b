"""The page of a thing, class or property."""

from functools import partial

from flask import abort, render_template, request

from kgcomplete.api.facts import facts_about
from kgcomplete.api.placement import classifying_property, placement
from kgcomplete.api.suspicions import suspicions
from kgcomplete.model.terms import is_resource
from kgcomplete.web.context import current_kb
from kgcomplete.web.pages.display import asked_page, verb, window
from kgcomplete.web.pages.naming import asked_term

_FIRST_FEW = slice(0, 5)


def entity() -> str:
    """With `place` and `property`, only that row of the table, in pages."""
    generation = current_kb().generation
    thing = asked_term("term")
    if thing not in generation.snapshot.terms or not is_resource(thing):
        abort(404, f"No source describes {thing[:200]}.")
    only = asked_term("property", is_property=True) if "property" in request.args else None
    listed = partial(facts_about, generation, thing, place=request.args.get("place"), predicate=only)
    groups = listed(_FIRST_FEW)
    total = max((each.total for group in groups for each in group.tiers.values()), default=0)
    page = asked_page(total)
    if only:
        groups = listed(window(page))
    place = None if only else placement(generation, thing)
    return render_template(
        "entity.html",
        thing=thing,
        counts=generation.counts,
        groups=groups,
        suspicions=suspicions(generation),
        placement=place,
        usual_question=verb(classifying_property(generation, is_class=place is not None)),
        only=only,
        page=page,
        total=total,
    )
