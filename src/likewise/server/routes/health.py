"""The liveness and readiness probes, and the metrics."""

from fastapi import APIRouter, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from likewise.server.routes import TheBackground, TheCollection

router = APIRouter(tags=["health"])
OK = {"status": "ok"}


@router.get("/live")
async def live() -> dict[str, str]:
    """200 while the process answers, whatever the database does. If not, restart it."""
    return OK


@router.get("/health")
def health(collection: TheCollection) -> dict[str, str]:
    """200 while the database answers."""
    collection.searches(0)
    return OK


@router.get("/ready")
def ready(collection: TheCollection, background: TheBackground) -> dict[str, str]:
    """200 while the database answers, once the encoder and the ranker have been loaded."""
    collection.searches(0)
    if not background.is_warm:
        background.warming.asked.set()
        raise HTTPException(503, "Likewise is still loading.")
    return OK


@router.get("/metrics", response_class=Response)
def metrics(request: Request) -> Response:
    """In Prometheus's text format."""
    text = generate_latest(request.app.state.metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_LATEST)
