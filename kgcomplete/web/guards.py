"""Checks before every route, and headers after it."""

from urllib.parse import urlencode

from flask import abort, redirect, request
from werkzeug import Response

from kgcomplete.web.config import Access, is_loopback
from kgcomplete.web.context import cookie_name, require_token, server_config

_PAGE_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def admit() -> Response | None:
    config = server_config()
    request.environ["kgcomplete.route"] = request.endpoint  # For metrics.
    if request.endpoint != "status.health" and (is_loopback(config.host) or config.allowed_hosts):
        # Otherwise any site could point a name of its own at this address, and read the graph through a browser.
        host = request.environ.get("HTTP_HOST", "").lower()
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        if not is_loopback(name) and name not in map(str.lower, config.allowed_hosts):
            abort(400, "The Host header does not name this server. Add the name with --allow-host.")
    if not config.tokens or request.endpoint == "status.health" or request.method == "OPTIONS":
        return None
    if request.method == "GET" and "token" in request.args and request.url_rule and request.blueprint != "sparql":
        return _sign_in(request.args["token"])
    require_token(Access.READ)
    return None


def _sign_in(token: str) -> Response:
    """Move the token from the address, which people share, to a cookie."""
    if server_config().access(token) == server_config().access(""):
        abort(401, "This link's token is not valid. Use the link that the running server printed.")
    rest = urlencode([(key, value) for key, value in request.args.items(multi=True) if key != "token"])
    response = redirect(f"{request.base_url.removeprefix(request.host_url[:-1])}?{rest}".rstrip("?"), 303)
    response.set_cookie(cookie_name(), token, httponly=True, samesite="Lax", secure=request.is_secure)
    return response


def add_headers(response: Response) -> Response:
    config = server_config()
    headers = response.headers
    headers.add("X-Content-Type-Options", "nosniff")
    headers.add("Vary", "Accept, Origin")
    if not headers.getlist("Cache-Control"):
        headers.add("Cache-Control", "private, no-cache" if config.tokens else "no-cache")
    if response.mimetype in ("text/html", "image/svg+xml"):
        headers.setdefault("Content-Security-Policy", _PAGE_POLICY)
        headers.add("Referrer-Policy", "same-origin")
    if response.status_code == 401:
        headers["WWW-Authenticate"] = "Bearer"
    for name, value in config.cross_origin_headers(request.environ.get("HTTP_ORIGIN")):
        headers.add(name, value)
    return response
