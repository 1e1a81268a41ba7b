"""HTTP requests to another store, with its credentials. No message holds a credential."""

import logging
import os
import ssl
import time
from base64 import b64encode
from functools import cached_property
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx

from kgcomplete.model.errors import RemoteError, RequestError
from kgcomplete.model.version import __version__

log = logging.getLogger("kgcomplete")

PAUSES = (0.5, 2.0, 8.0)  # Seconds before each new attempt.
LONGEST_PAUSE = 60  # Whatever Retry-After asks for.
TIMEOUT = httpx.Timeout(3600, connect=30)  # A store is silent for as long as a large update takes.
_TEMPORARY_STATUSES = (408, 429, 502, 503, 504)


class Transport:
    """Credentials are in the environment: `variables`_TOKEN, or `variables`_USER and `variables`_PASSWORD."""

    def __init__(self, url: str, variables: str) -> None:
        self._advice = f"Set {variables}_USER and {variables}_PASSWORD, or {variables}_TOKEN."
        if "@" in url.partition("?")[0]:
            raise RequestError(f"Credentials do not belong in a URL, where logs keep them. {self._advice}")
        if not _is_http_url(url):
            raise RequestError("Expected the URL of a SPARQL endpoint, such as http://localhost:7878/query.")
        self._url = url
        parts = urlsplit(url)
        graphs = [(key, value) for key, value in parse_qsl(parts.query) if key.endswith("graph-uri")]
        self.graphs = [iri for _, iri in graphs if iri]
        self.name = parts._replace(query=urlencode(graphs), fragment="").geturl()  # Other parameters may be keys.

        self._user = os.environ.get(f"{variables}_USER", "")
        self._password = os.environ.get(f"{variables}_PASSWORD", "")
        token = os.environ.get(f"{variables}_TOKEN", "").strip()
        if not (token.isascii() and token.isprintable()):
            raise RequestError(f"{variables}_TOKEN holds a character that a token cannot have.")
        basic = b64encode(f"{self._user}:{self._password}".encode()).decode() if self._user else ""
        self._secrets = [secret for secret in (token, basic, self._password, parts.query) if secret]

        # Redirects are not followed: one would drop the request's body, and hand its credentials to another host.
        self._client = httpx.Client(
            headers={"User-Agent": f"kgcomplete/{__version__}"},
            timeout=TIMEOUT,
            verify=ssl.create_default_context(),  # The system's authorities, where a company adds its own.
        )
        if token:
            self._client.headers["Authorization"] = f"Bearer {token}"

    def close(self) -> None:
        self._client.close()

    def post(self, body: str, media_type: str, accept: str = "*/*", *, retry: bool = True) -> httpx.Response:
        """The store's answer, which may be a refusal. A lost connection or a busy store is tried again."""
        headers = {"Content-Type": media_type, "Accept": accept}
        return self._send(body, headers, self._authentication, PAUSES if retry else ())

    def refusal(self, response: httpx.Response) -> RemoteError:
        if response.status_code in (401, 403):
            cause = f"denied access ({response.status_code}). Check that it takes this request."
            return self.error(f"{cause} {self._advice}")
        if target := response.headers.get("Location"):
            return self.error(f"redirects to {target.partition('?')[0]}. Use that URL, if you trust it.")
        return self.error(f"answered {response.status_code} {response.reason_phrase}: {response.text}")

    def error(self, cause: str) -> RemoteError:
        for secret in self._secrets:
            cause = cause.replace(secret, "***")
        return RemoteError(f"{self.name} {' '.join(cause.split())[:400]}")

    @cached_property
    def _authentication(self) -> httpx.Auth | None:
        """Digest if the store asks for it, which must then never be sent the password itself.

        Otherwise Basic goes with every request, asked for or not, since a store may just show less to a stranger.
        """
        if not self._user or "Authorization" in self._client.headers:
            return None
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        response = self._send(urlencode({"query": "ASK {}"}), form, None, PAUSES)
        if any(scheme.lower().startswith("digest ") for scheme in response.headers.get_list("WWW-Authenticate")):
            return httpx.DigestAuth(self._user, self._password)
        return httpx.BasicAuth(self._user, self._password)

    def _send(
        self, body: str, headers: dict[str, str], auth: httpx.Auth | None, pauses: tuple[float, ...]
    ) -> httpx.Response:
        for pause in (*pauses, None):
            asked_pause = ""
            try:
                response = self._client.request("POST", self._url, content=body, headers=headers, auth=auth)
            except httpx.RequestError as error:
                failure = self.error(f"cannot be reached, or broke off: {str(error).rstrip('.')}.")
                if "CERTIFICATE_VERIFY_FAILED" in str(error):
                    break
            else:
                if response.status_code not in _TEMPORARY_STATUSES:
                    return response
                failure = self.refusal(response)
                asked_pause = response.headers.get("Retry-After", "")
            if pause is not None:
                seconds = min(int(asked_pause), LONGEST_PAUSE) if asked_pause.isdecimal() else pause
                log.warning("%s Trying again in %g s.", failure, seconds)
                time.sleep(seconds)
        raise failure


def _is_http_url(url: str) -> bool:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        return False
    is_port = parsed.port is None or 0 < parsed.port < 2**16
    return parsed.scheme in ("http", "https") and bool(parsed.host) and is_port and " " not in url
