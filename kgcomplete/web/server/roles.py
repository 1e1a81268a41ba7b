"""The kinds of worker. Each has a pool, so slow queries hold up no page, and only a few workers load the models."""

from dataclasses import dataclass

from kgcomplete.web.config import Access, ServerConfig

#: Seconds for work whose cost the request does not choose: writing, and loading what a worker keeps.
LONG_TIMEOUT = 1800


@dataclass(frozen=True, slots=True)
class Role:
    workers: int
    timeout: float  # Seconds that a request may wait for a worker, and then again that it may run.
    stoppable: bool = False  # Killed when its client leaves. Others may be writing, or hold loaded models.
    eager: bool = False  # One worker starts with the server.
    imports: tuple[str, ...] = ()  # Slow modules, which a worker imports before it takes a request.


_BY_PATH = {
    **dict.fromkeys(("sparql", "query"), "queries"),
    **dict.fromkeys(("predict", "explain", "suggest", "place"), "models"),
    **dict.fromkeys(("health", "metrics"), "status"),
    "export": "exports",
    "store": "writes",
}
_DECIDING = "/fact", "/review", "/doubted"  # A decision may have to wait for the store's lock.
_TO_SHOW = "kgcomplete.web.pages.overview", "kgcomplete.web.pages.entity"
_TO_PREDICT = "kgcomplete.api.predicting", "kgcomplete.api.explaining"
_TO_WRITE = "kgcomplete.api.writing", "kgcomplete.api.uploads"


def roles(config: ServerConfig) -> dict[str, Role]:
    few = max(2, config.workers // 4)
    can_load = Access.WRITE in config.tokens
    return {
        "queries": Role(config.workers, config.timeout, stoppable=True, eager=True),
        "pages": Role(few, config.timeout, eager=True, imports=_TO_SHOW),
        "models": Role(few, config.timeout, imports=_TO_PREDICT),
        "exports": Role(few, config.timeout),
        "writes": Role(1, LONG_TIMEOUT, eager=can_load, imports=_TO_WRITE if can_load else ()),
        "status": Role(1, config.timeout),
    }


def role_for(method: str, path: str, query_string: str) -> str:
    if method == "POST" and path in _DECIDING:
        return "writes"
    if path == "/fact" and "full=true" in query_string:  # The part of that page which asks the models.
        return "models"
    return _BY_PATH.get(path[1:].partition("/")[0], "pages")
