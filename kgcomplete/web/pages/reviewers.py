"""Who is reviewing. A name is whatever was typed, and a browser without one gets a name of its own."""

from secrets import token_hex
from urllib.parse import quote, unquote

from flask import g, request
from werkzeug import Response

from kgcomplete.web.context import can_review

_NAME_COOKIE = "kgcomplete-reviewer"
_BROWSER_COOKIE = "kgcomplete-browser"
_LONGEST_NAME = 80
_A_YEAR = 365 * 86400


def typed_name() -> str:
    typed = request.form.get("reviewer", unquote(request.cookies.get(_NAME_COOKIE, "")))
    return " ".join(typed.split())[:_LONGEST_NAME]


def reviewer() -> str:
    """Two people without names must not be able to undo each other's decisions."""
    if request.method == "POST" and _BROWSER_COOKIE not in request.cookies:  # A program, which keeps no cookies.
        return typed_name() or "anonymous"
    return typed_name() or f"anonymous {browser()[:6]}"


def browser() -> str:
    """Stays the same when a name is typed or changed."""
    return str(g.setdefault("browser", request.cookies.get(_BROWSER_COOKIE) or token_hex(8)))


def recognise_later(response: Response) -> Response:
    cookies = {}
    if "browser" in g and _BROWSER_COOKIE not in request.cookies:
        cookies[_BROWSER_COOKIE] = browser()
    if can_review() and "reviewer" in request.form:
        cookies[_NAME_COOKIE] = quote(typed_name())
    for name, value in cookies.items():
        response.set_cookie(name, value, max_age=_A_YEAR, httponly=True, samesite="Lax")
    return response
