"""A search's matches, and exports of them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import gettempdir
from typing import IO, Literal

from fastapi import APIRouter, HTTPException, Response
from pydantic import Field
from starlette.responses import StreamingResponse

from likewise import Collection, Hit, Search
from likewise.common.machine import scratch_folder
from likewise.common.messages import displayed
from likewise.exchange.archives import as_line, as_zip, missing_list
from likewise.exchange.matches import Columns, as_csv, columns_of, details_of
from likewise.records.results import ImageInfo
from likewise.server.lanes import EXPORTING, RANKING
from likewise.server.routes import TheCollection, TheSearches
from likewise.server.routes.options import InQuery, filter_options
from likewise.server.schemas import Cutoff, Filters, Ids, Image, Matches, SidecarExport, Strict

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


class SearchExport(Filters, Cutoff):
    format: Format
    ids: Ids | None = Field(None, description="These, less any no, in place of the matches.")
    count: int | None = Field(None, description="Refuse with 409 unless it holds so many.")


@router.get("/searches/{search}/matches", dependencies=RANKING)
def matches(
    search: str, window: InQuery, collection: TheCollection, searches: TheSearches
) -> Matches:
    """The yes marks and the examples, and then every unmarked image that passes the cut-off."""
    resumed = searches.resume(search, **filter_options(collection, window))
    cut = Cutoff(min_relevance=window.min_relevance, marked=False).cut
    hits = list(map(Image.of, resumed.matches(cut, offset=window.offset, k=window.k)))
    count, marked, yes = resumed.count_matches(cut)
    return Matches(count=count, marked=marked, yes=yes, hits=hits)


@router.post("/searches/{search}/exports", response_class=StreamingResponse, dependencies=EXPORTING)
def export_matches(
    search: str, body: SearchExport, collection: TheCollection, searches: TheSearches
) -> Response:
    """It never holds an image that is marked no."""
    found = searches.resume(search, **filter_options(collection, body))
    if body.ids is not None:
        known = [image.id for image in collection.images(body.ids)]
        chosen = {hit.id: hit for hit in found.with_options(among=known).matches(0)}
        hits: Sequence[Hit] = [chosen[id_] for id_ in known if id_ in chosen]
    else:
        hits = found.matches(body.cut)
    if body.count is not None and body.count != (now := _count(found, body, hits)):
        raise HTTPException(409, f"The set has changed, and now holds {now:,}.")
    tag = found.tag.name if found.tag else None
    if body.format == "zip":
        return _zip(collection, hits, tag)
    return _text(collection, columns_of([(tag, hit) for hit in hits]), body.format)


@router.post("/exports", response_class=StreamingResponse, dependencies=EXPORTING)
def export(body: Export, collection: TheCollection) -> Response:
    images = collection.images(body.ids)
    if body.format == "zip":
        return _zip(collection, images, None)
    return _text(collection, details_of(images), body.format)


@router.post("/tags/sidecars", response_class=StreamingResponse, dependencies=EXPORTING)
def export_sidecars(body: SidecarExport, collection: TheCollection) -> Response:
    """A ZIP file of XMP sidecars with the tag as a keyword, laid out as the photos are.

    The headers count matches, not files. `missing.txt` says why any has no sidecar.
    """
    with scratch_folder(Path(gettempdir())) as folder:
        report = collection.tags.write_sidecars(folder, [body.name], body.cut)
        entries = [
            (displayed(p.relative_to(folder).as_posix()), p.read_bytes()) for p in report.written
        ]
    reasons = missing_list(f"{name}: {reason}" for name, reason in report.left_out)
    return attachment(as_zip([*entries, *reasons]), "zip", report.matches, len(report.left_out))


def _count(search: Search, body: SearchExport, hits: Sequence[Hit]) -> int:
    """The count that the caller can expect. That of a selection is all of it but the noes."""
    return len(hits if body.ids is None else {*body.ids} - {*search.with_tag.no})


def _zip(collection: Collection, images: Sequence[Hit | ImageInfo], tag: str | None) -> Response:
    delivery = collection._delivery(images, tag)
    return attachment(as_zip(delivery), "zip", len(delivery.names), len(delivery.left_out))


def _text(collection: Collection, columns: Columns, format: Format) -> Response:
    """A list leaves out the images whose files have gone or changed."""
    ids, paths = columns["id"], columns["path"]
    if format in ("csv", "spreadsheet"):
        table = as_csv(columns, spreadsheet=format == "spreadsheet")
        return attachment([table], format, len(ids), 0)
    images = zip(collection.images(ids), paths, strict=True)
    lines = [as_line(path or image.id) for image, path in images if _is_there(collection, image)]
    return attachment([b"".join(lines)], format, len(lines), len(ids) - len(lines))


def _is_there(collection: Collection, image: ImageInfo) -> bool:
    """An image that was added as a vector never had a file, and goes by its id."""
    file = collection.file(image) if image.paths else None
    return image.digest is None or bool(file and os.access(file, os.R_OK))


def pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")


def attachment(
    content: Iterable[bytes], format: Format, count: int, left_out: int, name: str = "likewise"
) -> Response:
    media_type, suffix = _TYPES[format]
    headers = {"Content-Disposition": f'attachment; filename="{name}.{suffix}"'}
    headers |= {"Likewise-Exported": str(count), "Likewise-Left-Out": str(left_out)}
    return StreamingResponse(content, 200, headers, media_type)
