"""Middleware that checks each request's host, origin, token, rate and size."""

import socket
from pathlib import Path
from urllib.parse import urlsplit

from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import SlidingWindowCounterRateLimiter
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from likewise.collection import Collection
from likewise.common.messages import displayed
from likewise.errors import StorageError
from likewise.server import settings as limits
from likewise.server.messages import plain
from likewise.server.schemas import Person
from likewise.server.settings import Settings, address, is_loopback

COOKIE = "likewise_token"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; "
    "media-src 'self' blob:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_SIGN_IN_FILES = "sign-in.js", "style.css", "icon.svg"
_OPEN = {
    ("POST", "/api/v1/session"),
    *(("GET", f"/api/v1/{probe}") for probe in ("live", "health", "ready")),
    *(("GET", f"/page/{name}") for name in _SIGN_IN_FILES),
}


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": displayed(message)}, status, headers)


def unavailable(error: StorageError, *, to_a_stranger: bool) -> Response:
    """The error names the database and its host, which only those who are let in may read."""
    return refusal(503, "Try again soon." if to_a_stranger else plain(error))


class Guard:
    def __init__(
        self, app: ASGIApp, settings: Settings, collection: Collection, sign_in: Path
    ) -> None:
        self._app, self._settings, self._users = app, settings, collection.users
        self._sign_in = sign_in.read_bytes()
        self._limiter = SlidingWindowCounterRateLimiter(MemoryStorage())
        self._names = {_host(name.rpartition("//")[2]) for name in settings.public_names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, received = Request(scope), 0
        is_upload = scope["path"] in ("/api/v1/examples", "/api/v1/copies", "/api/v1/images")
        most = limits.UPLOAD_BYTES if is_upload else limits.JSON_BYTES
        too_large = f"The request is over the limit of {most // 10**6} MB."

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > most:
                raise HTTPException(413, too_large)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        refused = self._check_source(request) or await self._admit(request)
        if not refused and int(request.headers.get("content-length", 0)) > most:
            refused = refusal(413, too_large)
        return await (refused or self._app)(scope, receive_within_limit, send_with_headers)

    def _check_source(self, request: Request) -> Response | None:
        """Another site must not reach the server through a visitor's browser."""
        headers, needs_tokens = request.headers, self._settings.needs_tokens
        host, origin = _host(headers.get("host", "")), headers.get("origin")
        own = self._settings.host.lower(), socket.gethostname().lower(), *self._names
        if not (is_loopback(host) or (needs_tokens and (address(host) or host in own))):
            return refusal(403, "Unknown Host. To allow it, serve with --public-name HOST.")
        if not needs_tokens and ("x-forwarded-for" in headers or "forwarded" in headers):
            return refusal(403, "Behind a proxy, serve with --public-name HOST.")
        site = origin.partition("://")[2] if origin else None
        if site is not None and site != headers["host"] and site not in self._names:
            return refusal(403, "Requests from another site are refused.")
        return None

    async def _admit(self, request: Request) -> Response | None:
        """Note who is asking, or refuse someone who is unknown or has asked too often."""
        path = request.scope["path"]
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else request.cookies.get(COOKIE, "")
        try:
            user = await run_in_threadpool(self._users.with_token, token) if token else None
        except StorageError as error:
            return unavailable(error, to_a_stranger=self._settings.needs_tokens)
        who = f"user {user.name}" if user else request.client.host if request.client else ""
        is_bulk = path.startswith("/api/v1/thumbnails/") or bool(user and user.service)
        most = limits.THUMBNAILS if is_bulk else limits.REQUESTS
        if not self._limiter.hit(RateLimitItemPerSecond(most, limits.WINDOW_SECONDS), who):
            message = f"Too many requests. The limit is {most} in {limits.WINDOW_SECONDS} s."
            return refusal(429, message, {"Retry-After": "1"})
        if user:
            request.state.person = Person.of(user)
        elif not self._settings.needs_tokens:
            request.state.person = Person(
                name=self._settings.local_user, admin=True, signed_in=False
            )
        elif (request.method, path) not in _OPEN:
            challenge = {"WWW-Authenticate": "Bearer"}
            if path == "/":
                return HTMLResponse(self._sign_in, 401, challenge)
            return refusal(401, "Sign in, or send a token as `Authorization: Bearer`.", challenge)
        return None


def _host(authority: str) -> str:
    try:
        return "" if "@" in authority else urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""
