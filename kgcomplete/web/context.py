"""What every route may ask about the request in hand."""

from urllib.parse import urlsplit

from flask import abort, current_app, g, request

from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.model.errors import RequestError
from kgcomplete.web.config import Access, ServerConfig, bearer_token

HOW_TO_SIGN_IN = (
    "Open the link that the running server printed ('kgcomplete serve --review' prints one), "
    "or add ?token=TOKEN to this page's address."
)


def server_config() -> ServerConfig:
    config: ServerConfig = current_app.config["SERVER"]
    return config


def current_kb() -> KnowledgeBase:
    """Sees one generation from the start of the request to its end."""
    if "kb" not in g:
        g.kb = current_app.config["KB"].pinned()
    kb: KnowledgeBase = g.kb
    return kb


def cookie_name() -> str:
    # Browsers share cookies between the ports of a host.
    return f"kgcomplete-{server_config().port}"


def current_access() -> Access:
    config = server_config()
    if not config.tokens:
        return Access.READ
    token = bearer_token(request.headers.get("Authorization", ""))
    if token:
        return config.access(token)
    # Browsers add the cookie to other sites' posts too, and it never allows more than reviewing.
    limit = Access.REVIEW if request.method in ("GET", "HEAD") or _is_same_origin() else Access.READ
    return min(limit, config.access(request.cookies.get(cookie_name(), "")))


def can_review() -> bool:
    return current_access() >= Access.REVIEW


def require_token(needed: Access = Access.REVIEW) -> None:
    """Refuse the request unless it has a bearer token, or a cookie and this server's origin."""
    if current_access() >= needed:
        return
    if max(server_config().tokens, default=Access.READ) < needed:
        abort(403, "This server is read-only. Start it with $KGCOMPLETE_TOKEN set to allow writing.")
    if request.blueprint == "pages" and "Authorization" not in request.headers:
        abort(401, f"This browser is not signed in, or the server has been restarted. {HOW_TO_SIGN_IN}")
    abort(401, "This needs a token: send 'Authorization: Bearer TOKEN', or open this server's link with ?token=TOKEN.")


def _is_same_origin() -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    return urlsplit(request.headers.get("Origin", "")).netloc == request.host


def required(name: str) -> str:
    values = request.values.getlist(name)
    if len(values) != 1:
        raise RequestError(f"Give the parameter '{name}' exactly once.")
    return values[0]
