"""A finished set, and the way out for it."""

from collections.abc import Sequence
from typing import Literal

from fastapi import APIRouter, HTTPException, Response
from pydantic import Field
from starlette.responses import StreamingResponse

from likewise import Collection, Hit, Search
from likewise.exchange import selections
from likewise.server.lanes import RANKING
from likewise.server.routes import TheCollection, TheSearches
from likewise.server.routes.windows import InQuery, filtered
from likewise.server.schemas import Filters, Ids, Image, Matches, Strict

router = APIRouter(tags=["matches"])

Format = Literal["list", "csv", "spreadsheet", "zip"]
_TYPES = {
    "list": ("text/plain", "txt"),
    "csv": ("text/csv", "csv"),
    "spreadsheet": ("text/csv", "csv"),
    "zip": ("application/zip", "zip"),
}


class Export(Strict):
    ids: Ids
    format: Format


class SearchExport(Filters):
    format: Format
    min_relevance: float | None = Field(None, ge=0, le=1)
    marked: bool = Field(False, description="Only the yes marks.")
    ids: Ids | None = Field(None, description="These, less any no, in place of the matches.")
    count: int | None = Field(None, description="Refuse with 409 unless it holds so many.")


@router.get("/searches/{search}/matches", dependencies=RANKING)
def matches(
    search: str, window: InQuery, collection: TheCollection, searches: TheSearches
) -> Matches:
    """The yes marks and the examples, and then every unmarked image that passes the cut-off."""
    resumed = searches.resume(search, **filtered(collection, window))
    found = _matches(resumed, window.min_relevance)
    hits = list(map(Image.of, found[window.offset : window.offset + window.k]))
    marked, yes = sum(hit.marked for hit in found), len(resumed.matches(None))
    return Matches(count=len(found), marked=marked, yes=yes, hits=hits)


@router.post("/searches/{search}/exports", response_class=StreamingResponse, dependencies=RANKING)
def export_matches(
    search: str, body: SearchExport, collection: TheCollection, searches: TheSearches
) -> Response:
    """It never holds an image that is marked no."""
    found = searches.resume(search, **filtered(collection, body))
    if body.ids is not None:
        noes = set(found.entry.no)
        ids = [id_ for id_ in body.ids if id_ not in noes]
    else:
        hits = found.matches(None) if body.marked else _matches(found, body.min_relevance)
        ids = [hit.id for hit in hits]
    if body.count not in (None, len(ids)):
        raise HTTPException(409, f"The set has changed, and now holds {len(ids):,}.")
    return _download(collection, ids, body.format)


@router.post("/exports", response_class=StreamingResponse)
def export(body: Export, collection: TheCollection) -> Response:
    return _download(collection, body.ids, body.format)


def _matches(search: Search, min_relevance: float | None) -> Sequence[Hit]:
    return search.matches("own" if min_relevance is None else min_relevance)


def _download(collection: Collection, ids: Sequence[str], format: Format) -> Response:
    images, (media_type, suffix) = collection.images(ids), _TYPES[format]
    if format == "zip":
        content = selections.as_zip(images, collection.file)
    elif format == "list":
        content = selections.as_list(images)
    else:
        content = selections.as_csv(images, spreadsheet=format == "spreadsheet")
    headers = {"Content-Disposition": f'attachment; filename="likewise.{suffix}"'}
    return StreamingResponse(content, 200, headers, media_type)
