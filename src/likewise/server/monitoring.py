"""Prometheus metrics, and a line of JSON for each request."""

import json
import logging
import queue
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from likewise.collection import Collection
from likewise.errors import StorageError

#: So many lines wait for a slow reader. Later ones are dropped, and hold up no request.
WAITING_LINES = 10_000
_GAUGES = {
    "images": "Images that a search can find.",
    "searches": "Searches in the log.",
    "marks": "Marks that stand.",
    "visits": "Visits in the log.",
    "model": "The version of the active model, or 0.",
}

requests = logging.getLogger("likewise.requests")


class Metrics(Collector):
    def __init__(self, collection: Collection) -> None:
        self._collection, self.registry = collection, CollectorRegistry()
        labels, own = ("method", "route"), {"namespace": "likewise", "registry": self.registry}
        self.requests = Counter("requests", "Requests answered.", (*labels, "status"), **own)  # type: ignore[arg-type]
        self.seconds = Histogram("request_seconds", "Time to answer.", labels, **own)  # type: ignore[arg-type]
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """The other metrics matter most while the database is away."""
        with suppress(StorageError):
            status = self._collection.status()
            for name, meaning in _GAUGES.items():
                yield GaugeMetricFamily(f"likewise_{name}", meaning, getattr(status, name) or 0)


class Monitor:
    """A request goes by its route's pattern, since its own path may hold a name or an id."""

    def __init__(self, app: ASGIApp, metrics: Metrics, *, with_queries: bool) -> None:
        self._app, self._metrics, self._with_queries = app, metrics, with_queries

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status, state = time.perf_counter(), 500, scope.setdefault("state", {})

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, noting_status)
        finally:
            seconds, route = time.perf_counter() - start, getattr(scope.get("route"), "path", "")
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
            self._metrics.requests.labels(method, route, status).inc()
            self._metrics.seconds.labels(method, route).observe(seconds)
            if requests.isEnabledFor(logging.INFO):
                line = {
                    "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
                    "method": method,
                    "route": route,
                    "status": status,
                    "ms": round(1000 * seconds, 1),
                    "user": getattr(state.get("person"), "name", None),
                }
                query = {"query": state.get("query")} if self._with_queries else {}
                requests.info("%s", json.dumps(line | query))


class StandardOutput(logging.Handler):
    """Writes from its own thread, and past `sys.stdout`, whose lock would hold up the exit."""

    def __init__(self) -> None:
        super().__init__()
        self._lines = queue.Queue[str](WAITING_LINES)
        threading.Thread(target=self._write, args=(sys.stdout.fileno(),), daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(record.getMessage())

    def _write(self, descriptor: int) -> None:
        with suppress(OSError), open(descriptor, "wb", closefd=False) as stream:
            while True:
                stream.write(f"{self._lines.get()}\n".encode())
                stream.flush()
