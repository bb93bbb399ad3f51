"""Put the routes, the guard and the background work together."""

import mimetypes
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.responses import FileResponse, Response

from likewise import __version__
from likewise.collection import Collection
from likewise.errors import LikewiseError, NotAllowedError, NotFoundError, StorageError
from likewise.server import messages
from likewise.server.assignments import Assignments
from likewise.server.background import Background
from likewise.server.guard import Guard, refusal, unavailable
from likewise.server.lanes import new_lanes
from likewise.server.monitoring import Metrics, Monitor
from likewise.server.routes import (
    audits,
    catalogue,
    groups,
    health,
    images,
    labellings,
    learning,
    matches,
    searches,
    session,
    tags,
)
from likewise.server.routes import folders as folder_routes
from likewise.server.searches import Searches
from likewise.server.settings import Settings

PAGE = Path(__file__).with_name("page")


def create_app(
    collection: Collection, settings: Settings | None = None, folders: Sequence[str] = ()
) -> FastAPI:
    settings = settings or Settings()
    background = Background(collection, folders, learn=settings.learn)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with background:
            yield

    # FastAPI's documentation pages would load scripts from another host.
    app = FastAPI(
        title="Likewise", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None
    )
    app.state.collection, app.state.background = collection, background
    app.state.searches, app.state.lanes = Searches(collection), new_lanes()
    app.state.assignments, app.state.metrics = Assignments(), Metrics(collection)
    of_results = searches, matches, tags, labellings, audits
    of_library = catalogue, images, groups, folder_routes
    for routes in (session, health, *of_results, *of_library, learning):
        app.include_router(routes.router, prefix="/api/v1")
    app.add_exception_handler(LikewiseError, _explain)
    app.add_exception_handler(RequestValidationError, _explain)
    app.add_middleware(
        Guard, settings=settings, collection=collection, sign_in=PAGE / "sign-in.html"
    )
    app.add_middleware(Monitor, metrics=app.state.metrics, with_queries=settings.log_queries)
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may say otherwise
    app.mount("/page", StaticFiles(directory=PAGE))
    app.get("/", include_in_schema=False)(lambda: FileResponse(PAGE / "index.html"))
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return refusal(422, messages.of_validation(error))
    if isinstance(error, StorageError):
        return unavailable(error, to_a_stranger=not hasattr(request.state, "person"))
    statuses = {NotAllowedError: 403, NotFoundError: 404, Exception: 400}
    status = next(statuses[kind] for kind in statuses if isinstance(error, kind))
    return refusal(status, messages.plain(error))
