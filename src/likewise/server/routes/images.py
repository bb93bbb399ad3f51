"""Pictures in and out, and the folders that hold them."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.responses import StreamingResponse

from likewise.exchange import selections
from likewise.server.lanes import PICTURES
from likewise.server.routes import ADMIN_ONLY, TheBackground, TheCollection
from likewise.server.schemas import Ids, Image, Strict
from likewise.wording import displayed

router = APIRouter(tags=["images"])

_BINARY = {"schema": {"type": "string", "format": "binary"}}
_JPEG: dict[str, Any] = {
    "dependencies": PICTURES,
    "response_class": Response,
    "responses": {200: {"content": {"image/jpeg": _BINARY}}},
}
_FORMATS = {
    "list": (selections.as_list, "text/plain", "txt"),
    "csv": (selections.as_csv, "text/csv", "csv"),
    "zip": (selections.as_zip, "application/zip", "zip"),
}


class Export(Strict):
    ids: Ids
    format: Literal["list", "csv", "zip"]


class Folder(Strict):
    path: str


def _jpeg(content: bytes) -> Response:
    return Response(
        content, headers={"Cache-Control": "private, max-age=600"}, media_type="image/jpeg"
    )


@router.get("/images")
def sample(collection: TheCollection, k: Annotated[int, Query(ge=0, le=1000)] = 60) -> list[Image]:
    """Some images from all over the collection."""
    return list(map(Image.of, collection.sample(k)))


@router.get("/images/{image:path}")
def details(image: str, collection: TheCollection) -> Image:
    return Image.of(collection.images([image])[0])


@router.get("/thumbnails/{image:path}", **_JPEG)
def thumbnail(image: str, collection: TheCollection) -> Response:
    return _jpeg(collection.picture(image))


@router.get("/previews/{image:path}", **_JPEG)
def preview(image: str, collection: TheCollection) -> Response:
    return _jpeg(collection.picture(image, large=True))


@router.post(
    "/examples", openapi_extra={"requestBody": {"content": {"application/octet-stream": _BINARY}}}
)
async def example(request: Request, collection: TheCollection) -> list[float]:
    """The vector of the picture in the body, to search with. The picture is not kept."""
    vectors = await run_in_threadpool(collection.encode, [await request.body()])
    return list(vectors[0].tolist())


@router.post("/exports", response_class=StreamingResponse)
def export(body: Export, collection: TheCollection) -> Response:
    write, media_type, suffix = _FORMATS[body.format]
    headers = {"Content-Disposition": f'attachment; filename="likewise.{suffix}"'}
    return StreamingResponse(write(collection.images(body.ids)), 200, headers, media_type)


@router.get("/folders")
def folders(collection: TheCollection) -> list[str]:
    return list(map(displayed, collection.folders()))


@router.post("/folders", status_code=202, dependencies=ADMIN_ONLY)
def add_folder(body: Folder, background: TheBackground) -> None:
    """Index and watch another folder on the server."""
    background.add_folder(body.path)
