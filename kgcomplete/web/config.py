"""How one server behaves, and who may do what."""

import hmac
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from ipaddress import ip_address


class Access(IntEnum):
    """Each level includes those below it."""

    NONE = 0
    READ = 1
    REVIEW = 2
    WRITE = 3


@dataclass(frozen=True, slots=True)
class ServerConfig:
    host: str = "127.0.0.1"
    port: int = 7880
    timeout: float = 30
    workers: int = 8
    memory: int | None = None  # MiB for each worker; None for half of the machine's.
    allow_service: bool = False
    allowed_origins: tuple[str, ...] = ()
    allowed_hosts: tuple[str, ...] = ()
    log_requests: bool = True
    tokens: dict[Access, str] = field(default_factory=dict, repr=False)

    @property
    def url(self) -> str:
        if self.host in ("0.0.0.0", "::"):
            return f"http://localhost:{self.port}"
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}"

    def cross_origin_headers(self, origin: str | None) -> list[tuple[str, str]]:
        if not origin or (origin not in self.allowed_origins and "*" not in self.allowed_origins):
            return []
        return [
            ("Access-Control-Allow-Origin", origin),
            ("Access-Control-Allow-Headers", "Authorization, Content-Type"),
        ]

    def access(self, token: str) -> Access:
        """What the holder of this token may do."""
        held = [level for level, secret in self.tokens.items() if hmac.compare_digest(secret.encode(), token.encode())]
        return max([*held, Access.NONE if Access.READ in self.tokens else Access.READ])


def bearer_token(authorization: str) -> str:
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


@lru_cache(maxsize=16)
def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
