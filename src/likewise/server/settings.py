"""How a server is set up, and its limits."""

import ipaddress
from dataclasses import dataclass

UPLOAD_BYTES = 100_000_000
JSON_BYTES = 8_000_000
MOST_HITS = 10_000
MOST_EXAMPLES = 100
#: For each user, or each address before sign-in.
REQUESTS, THUMBNAILS, WINDOW_SECONDS = 1000, 10_000, 5


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8765
    #: Names by which the server is reached, as through a reverse proxy.
    public_names: tuple[str, ...] = ()
    #: Whose marks they are when nobody needs to sign in.
    local_user: str | None = None
    learn: bool = True
    #: Whether the line for a request holds the words of its query.
    log_queries: bool = False

    @property
    def needs_tokens(self) -> bool:
        return bool(self.public_names) or not is_loopback(self.host)


def address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    return host == "localhost" or bool((parsed := address(host)) and parsed.is_loopback)
