"""Recording decisions, and asking before one overrules another."""

import hashlib

from flask import jsonify, make_response, redirect, render_template, request
from werkzeug import Response

from kgcomplete.api.listing import group_called
from kgcomplete.api.sampling import was_drawn
from kgcomplete.model.errors import ConflictError, RequestError
from kgcomplete.model.terms import Triple
from kgcomplete.web.context import current_kb, require_token
from kgcomplete.web.pages.display import this_url
from kgcomplete.web.pages.reviewers import reviewer


def decide() -> Response:
    """Each `decision` is a verdict and three terms, between tabs. A script sends several at once, and wants JSON."""
    require_token()
    wants_json = request.accept_mimetypes.best == "application/json"
    try:
        _record([*map(_decision, request.form.getlist("decision")), *_group_decisions()])
    except ConflictError as conflict:
        if wants_json:
            return make_response(jsonify(message=str(conflict), overrule=_fingerprint(conflict)), 409)
        return make_response(render_template("conflict.html", conflict=conflict, overrule=_fingerprint(conflict)), 409)
    return jsonify(saved=True) if wants_json else redirect(this_url(), 303)


def _decision(text: str) -> tuple[Triple, str]:
    match text.split("\t"):
        case [verdict, subject, predicate, value]:
            return current_kb().triple(subject, predicate, value), verdict
    raise RequestError("A decision is accept, reject or undo, and then three terms, with tabs between them.")


def _group_decisions() -> list[tuple[Triple, str]]:
    """`group` is a verdict and the id of a group of guesses."""
    if "group" not in request.form:
        return []
    verdict, _, id = request.form["group"].partition(" ")
    return [(guess.triple, verdict) for guess in group_called(current_kb().generation, id).guesses]


def _record(decisions: list[tuple[Triple, str]]) -> None:
    kb = current_kb()
    # An undo that is sent twice, or from a page that is out of date, has what it asks for.
    decided = {review.triple for review in kb.generation.reviews}
    needed = []
    for triple, verdict in decisions:
        if verdict != "undo" or triple in decided:
            needed.append((triple, verdict))
            decided.add(triple)
    if not needed:
        return
    sampled = request.form.get("sampled") == "true" or all(was_drawn(kb.generation, triple) for triple, _ in needed)
    try:
        kb.review_all(needed, reviewer=reviewer(), sampled=sampled)
    except ConflictError as conflict:
        if request.form.get("overrule") != _fingerprint(conflict):
            raise
        kb.review_all(needed, reviewer=reviewer(), sampled=sampled, overrule=True)


def _fingerprint(conflict: ConflictError) -> str:
    """Consent to overrule holds only for the decisions that were shown."""
    shown = sorted((each.triple, each.decision, each.reviewer, each.time) for each in conflict.decisions)
    return hashlib.blake2b(repr(shown).encode(), digest_size=8).hexdigest()
