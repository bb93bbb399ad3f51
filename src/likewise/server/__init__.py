"""The HTTP API and the page."""

import logging
import os
import socket
import sys
import webbrowser
from collections.abc import Sequence
from contextlib import suppress

import uvicorn

from likewise.collection import Collection
from likewise.common.machine import one_blas_thread
from likewise.errors import LikewiseError
from likewise.server import monitoring
from likewise.server.app import create_app
from likewise.server.settings import Settings

__all__ = ["Settings", "create_app", "listen", "run"]

logger = logging.getLogger(__name__)


def run(
    collection: Collection, settings: Settings, folders: Sequence[str], *, browser: bool
) -> None:
    """Serve until interrupted."""
    if settings.needs_tokens and not collection.users.all():
        raise LikewiseError(
            "On the network everyone needs a token, and there is no user yet. "
            "Run `likewise user add NAME --admin` first."
        )
    app = create_app(collection, settings, folders)
    listener = listen(settings)
    host = f"[{settings.host}]" if listener.family == socket.AF_INET6 else settings.host
    url = f"http://{host}:{listener.getsockname()[1]}/"
    logger.info("Likewise is at %s (Ctrl+C stops it)", url)
    if browser and sys.stdout.isatty() and not settings.needs_tokens:
        webbrowser.open(url)
    # On a terminal, the lines of a page's requests would bury every notice.
    monitoring.requests.propagate = False
    if settings.log_queries or not sys.stdout.isatty():
        monitoring.requests.handlers = [monitoring.StandardOutput()]
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)
    # Requests run side by side, and BLAS's own threads would only fight them for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for the copies that are loaded later
    with listener, one_blas_thread, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise LikewiseError(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}. "
            "Choose another with --port or --host."
        ) from error
    # Without this, an answer's body waits some 40 ms for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
