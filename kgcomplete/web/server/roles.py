"""The kinds of worker. Each has a pool, so slow queries hold up no page, and only a few workers load the models."""

from dataclasses import dataclass

from kgcomplete.web.config import Access, ServerConfig


@dataclass(frozen=True, slots=True)
class Role:
    workers: int
    stoppable: bool = False  # Killed when its client leaves. Others may be writing, or hold loaded models.
    rehearses: bool = False  # See `Rehearsal`.
    imports: tuple[str, ...] = ()  # If any, one worker starts with the server and imports them.


_BY_PATH = {
    **dict.fromkeys(("sparql", "query"), "queries"),
    **dict.fromkeys(("predict", "explain"), "models"),
    **dict.fromkeys(("health", "metrics"), "status"),
    "export": "exports",
    "store": "writes",
}
_TO_SHOW = "kgcomplete.web.pages.overview", "kgcomplete.web.pages.entity"
_TO_WRITE = "kgcomplete.api.writing", "kgcomplete.store.provenance", "kgcomplete.reading"


def roles(config: ServerConfig) -> dict[str, Role]:
    few = max(2, config.workers // 4)
    return {
        "queries": Role(config.workers, stoppable=True),
        "pages": Role(few, rehearses=True, imports=_TO_SHOW),
        "models": Role(few, rehearses=True),
        "exports": Role(few),
        "writes": Role(1, imports=_TO_WRITE if Access.WRITE in config.tokens else ()),
        "status": Role(1),
    }


def role_for(path: str, query_string: str) -> str:
    if path == "/fact" and "full=true" in query_string:  # The part of that page which asks the models.
        return "models"
    return _BY_PATH.get(path[1:].partition("/")[0], "pages")
