"""Recording decisions, and asking before one overrules another."""

import hashlib
from typing import Any, NamedTuple

from flask import jsonify, make_response, redirect, render_template, request
from werkzeug import Response

from kgcomplete.api.listing import group_called
from kgcomplete.api.sampling import was_drawn
from kgcomplete.model.errors import ConflictError, RequestError
from kgcomplete.model.terms import Triple
from kgcomplete.web.context import current_kb, require_token
from kgcomplete.web.pages.display import this_url
from kgcomplete.web.pages.reviewers import reviewer


class _Decision(NamedTuple):
    verdict: str
    triple: Triple
    instead: str | None = None


def decide() -> Response:
    """A `decision` is a verdict, three terms and perhaps a better object, between tabs.

    A `group` is a verdict and the id of a group of guesses. A script sends several decisions at once, and wants JSON.
    """
    require_token()
    wants_json = request.accept_mimetypes.best == "application/json"
    try:
        _record_with_consent(_without_needless_undos(_asked()))
    except ConflictError as conflict:
        if wants_json:
            return make_response(jsonify(message=str(conflict), overrule=_fingerprint(conflict)), 409)
        return make_response(render_template("conflict.html", conflict=conflict, overrule=_fingerprint(conflict)), 409)
    return jsonify(saved=True) if wants_json else redirect(this_url(), 303)


def _asked() -> list[_Decision]:
    kb = current_kb()
    decisions = []
    for text in request.form.getlist("decision"):
        verdict, *terms = text.split("\t")
        if len(terms) not in (3, 4):
            raise RequestError("A decision is a verdict and then three terms, with tabs between them.")
        decisions.append(_Decision(verdict, kb.triple(*terms[:3]), *terms[3:]))
    if "group" in request.form:
        verdict, _, id = request.form["group"].partition(" ")
        decisions += [_Decision(verdict, guess.triple) for guess in group_called(kb.generation, id).guesses]
    return decisions


def _without_needless_undos(decisions: list[_Decision]) -> list[_Decision]:
    """An undo that is sent twice, or from a page that is out of date, has what it asks for."""
    decided = {review.triple for review in current_kb().generation.reviews}
    needed = []
    for decision in decisions:
        if decision.verdict != "undo" or decision.triple in decided:
            needed.append(decision)
            decided.add(decision.triple)
    return needed


def _record(decisions: list[_Decision], overrule: bool) -> None:
    kb = current_kb()
    drawn = request.form.get("sampled") == "true" or all(was_drawn(kb.generation, each.triple) for each in decisions)
    options: dict[str, Any] = {"reviewer": reviewer(), "sampled": drawn, "overrule": overrule}
    if plain := [(each.triple, each.verdict) for each in decisions if not each.instead]:
        kb.review_all(plain, **options)
    for each in decisions:
        if each.instead:
            kb.review(each.verdict, *each.triple, instead=each.instead, **options)


def _record_with_consent(decisions: list[_Decision]) -> None:
    try:
        _record(decisions, overrule=False)
    except ConflictError as conflict:
        if request.form.get("overrule") != _fingerprint(conflict):
            raise
        _record(decisions, overrule=True)


def _fingerprint(conflict: ConflictError) -> str:
    """Consent to overrule holds only for the decisions that were shown."""
    shown = sorted((each.triple, each.decision, each.reviewer, each.time) for each in conflict.decisions)
    return hashlib.blake2b(repr(shown).encode(), digest_size=8).hexdigest()
