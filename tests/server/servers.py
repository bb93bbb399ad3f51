"""A real server, in a thread of the test's process."""

import threading
from contextlib import contextmanager

import uvicorn

from likewise.server import Settings, create_app, listen
from tests.support import wait_for


@contextmanager
def serving(collection, folders=(), **settings):
    """Yields its URL, which is on loopback."""
    settings = Settings(**{"port": 0, "local_user": "ana", "learn": False} | settings)
    app = create_app(collection, settings, folders)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    with listen(settings) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_for(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
