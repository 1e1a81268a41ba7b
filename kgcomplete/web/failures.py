"""From an exception to a message and a status. Tracebacks and file paths go to the log only."""

import logging

from flask import Response, current_app, request
from werkzeug.exceptions import HTTPException

from kgcomplete.model.errors import ConflictError, KgcompleteError, LimitError, RemoteError, StoreError

log = logging.getLogger("kgcomplete")

_STATUSES = {ConflictError: 409, LimitError: 413, RemoteError: 502}


def describe_failure(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        return error.description or error.name, error.code or 500
    if isinstance(error, StoreError):
        log.warning("%s", error)
        store = current_app.config["KB"].store.path
        return str(error).replace(str(store), store.name), 503
    if isinstance(error, KgcompleteError):
        return str(error), next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
    if isinstance(error, RecursionError):
        return "The request or its answer is nested too deeply.", 400
    if isinstance(error, MemoryError):
        return "The request needs more memory than a worker may use.", 503
    log.error("%s failed", request.endpoint, exc_info=error)
    if isinstance(error, OSError) and error.strerror:
        return f"The server cannot use its store: {error.strerror}.", 503
    return "The server failed to answer. Its log has the cause.", 500


def as_plain_text(error: Exception) -> Response:
    message, code = describe_failure(error)
    headers = error.get_headers() if isinstance(error, HTTPException) else []
    return Response(f"{message}\n", code, headers, content_type="text/plain; charset=utf-8")
