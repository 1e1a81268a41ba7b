"""A client for another store's SPARQL endpoint. No message of it holds a credential."""

import logging
import os
import time
from base64 import b64encode
from http.client import HTTPException
from ssl import SSLCertVerificationError
from urllib.error import HTTPError, URLError
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import pyoxigraph as ox

from kgcomplete.model.errors import RemoteError, RequestError
from kgcomplete.model.version import __version__

log = logging.getLogger("kgcomplete")

PAUSES = (0.5, 2.0, 8.0)  # Seconds before each new attempt.
TIMEOUT = 3600  # Seconds of silence. A store is silent for as long as a large update takes.
_PASSING = (408, 429, 502, 503, 504)


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would drop the request's body, and hand its credentials to another host."""

    def redirect_request(self, *arguments: object, **named: object) -> None:
        return None


class Remote:
    """Credentials are in the environment: `variables`_TOKEN, or `variables`_USER and `variables`_PASSWORD."""

    def __init__(self, url: str, variables: str) -> None:
        self._url = url
        self._advice = f"Set {variables}_USER and {variables}_PASSWORD, or {variables}_TOKEN."
        if "@" in url.partition("?")[0]:
            raise RequestError(f"Credentials do not belong in a URL, where logs keep them. {self._advice}")
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or " " in url:
                raise ValueError
            url.encode("ascii")
        except ValueError:
            raise RequestError("Expected the URL of a SPARQL endpoint, such as http://localhost:7878/query.") from None
        # Other parameters may be keys.
        graphs = [(key, value) for key, value in parse_qsl(parts.query) if key.endswith("graph-uri")]
        self.name = parts._replace(query=urlencode(graphs), fragment="").geturl()
        user, password, token = (os.environ.get(f"{variables}_{key}", "") for key in ("USER", "PASSWORD", "TOKEN"))
        basic = b64encode(f"{user}:{password}".encode()).decode() if user else ""
        self._secrets = [secret for secret in (token.strip(), basic, password, parts.query) if secret]
        self._authorization = f"Bearer {token.strip()}" if token else f"Basic {basic}" if basic else ""
        if not (self._authorization.isascii() and self._authorization.isprintable()):
            raise RequestError(f"{variables}_TOKEN holds a character that a token cannot have.")

    def select(self, query: str) -> list[ox.QuerySolution]:
        answer, media_type = self._post(urlencode({"query": query}).encode(), "application/x-www-form-urlencoded")
        try:
            # No variable may hold Oxigraph's iterator: a traceback could carry it off to another thread.
            return list(ox.parse_query_results(answer, ox.QueryResultsFormat.from_media_type(media_type)))  # type: ignore[arg-type]
        except (SyntaxError, TypeError, ValueError) as error:
            raise self._error(f"sent {media_type} that is not whole SPARQL results ({error}). Check the URL.") from None

    def construct(self, query: str) -> list[ox.Quad]:
        answer, media_type = self._post(urlencode({"query": query}).encode(), "application/x-www-form-urlencoded")
        try:
            return list(ox.parse(answer, ox.RdfFormat.from_media_type(media_type)))
        except (SyntaxError, ValueError) as error:
            raise self._error(f"sent {media_type} that is not whole RDF ({error}). Is the query a CONSTRUCT?") from None

    def count(self, pattern: str) -> int:
        rows = self.select(f"SELECT (COUNT(*) AS ?n) WHERE {{ {pattern} }}")
        return int(rows[0]["n"].value) if rows else 0

    def update(self, update: str, *, retry: bool = True) -> None:
        """It may arrive twice, so it must be safe to repeat."""
        self._post(update.encode(), "application/sparql-update", retry)

    def _post(self, body: bytes, media_type: str, retry: bool = True) -> tuple[bytes, str]:
        accept = "application/sparql-results+json, application/sparql-results+xml;q=0.9, text/turtle;q=0.8, */*;q=0.1"
        headers = {"Content-Type": media_type, "Accept": accept, "User-Agent": f"kgcomplete/{__version__}"}
        if self._authorization:
            headers["Authorization"] = self._authorization
        for pause in (*PAUSES, None) if retry else (None,):
            try:
                with build_opener(_NoRedirects).open(Request(self._url, body, headers), timeout=TIMEOUT) as response:
                    return response.read(), response.headers.get_content_type()
            except HTTPError as error:
                with error:
                    failure, passing = self._refusal(error), error.code in _PASSING
                if pause and (asked := error.headers.get("Retry-After", "")).isdecimal():
                    pause = min(int(asked), 60)
            except (OSError, HTTPException) as error:
                cause = error.reason if isinstance(error, URLError) else error
                failure = self._error(f"cannot be reached, or broke off: {cause}.")
                passing = not isinstance(cause, SSLCertVerificationError)
            if pause is None or not passing:
                break
            log.warning("%s Trying again in %g s.", failure, pause)
            time.sleep(pause)
        raise failure

    def _refusal(self, error: HTTPError) -> RemoteError:
        if error.code in (401, 403):
            return self._error(f"denied access ({error.code}). Check that it takes this request. {self._advice}")
        if target := error.headers.get("Location"):
            return self._error(f"redirects to {target.partition('?')[0]}. Use that URL, if you trust it.")
        try:
            said = error.read(1 << 16).decode(errors="replace")
        except (OSError, HTTPException):
            said = ""
        return self._error(f"answered {error.code} {error.reason}: {said}")

    def _error(self, cause: str) -> RemoteError:
        for secret in self._secrets:
            cause = cause.replace(secret, "***")
        return RemoteError(f"{self.name} {' '.join(cause.split())[:400]}")
