"""Pictures in and out."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.responses import FileResponse

from likewise import Hit, NotFoundError
from likewise.media.formats import VIDEO_SUFFIXES, suffix
from likewise.server.lanes import CONVERTING, PICTURES, RANKING
from likewise.server.routes import ADMIN_ONLY, TheBackground, TheCollection
from likewise.server.schemas import Id, Image, Strict

router = APIRouter(tags=["images"])

REGROUPED = 0.02
Second = Annotated[float, Field(ge=0, description="Of a video, from its start.")]
_BINARY = {"schema": {"type": "string", "format": "binary"}}
_JPEG: dict[str, Any] = {
    "dependencies": PICTURES,
    "response_class": Response,
    "responses": {200: {"content": {"image/jpeg": _BINARY}}},
}
#: Browsers play what they can of these, and choose by the content.
_VIDEO_TYPES = {"webm": "video/webm", "mkv": "video/webm", "avi": "video/x-msvideo"}


class Group(BaseModel):
    count: int
    images: list[Image]


class NotACopy(Strict):
    image: Id
    undo: bool = False


class File(Image):
    bytes: int = 0


def _file(hit: Hit) -> File:
    file = File.of(hit)
    with suppress(OSError):
        file.bytes = hit.paths[0].stat().st_size
    return file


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
def thumbnail(image: str, collection: TheCollection, time: Second | None = None) -> Response:
    return _jpeg(collection.picture(image, time=time))


@router.get("/previews/{image:path}", **_JPEG)
def preview(image: str, collection: TheCollection, time: Second | None = None) -> Response:
    return _jpeg(collection.picture(image, large=True, time=time))


@router.post(
    "/examples", openapi_extra={"requestBody": {"content": {"application/octet-stream": _BINARY}}}
)
async def example(request: Request, collection: TheCollection) -> list[float]:
    """The vector of the picture in the body, to search with. The picture is not kept."""
    vectors = await run_in_threadpool(collection.encode, [await request.body()])
    return list(vectors[0].tolist())


@router.get("/videos/{image:path}", response_class=FileResponse)
def video(image: str, collection: TheCollection) -> Response:
    """The file itself, in ranges."""
    if (path := collection.file(image)) and (ending := suffix(path.name)) in VIDEO_SUFFIXES:
        return FileResponse(path, media_type=_VIDEO_TYPES.get(ending, "video/mp4"))
    raise NotFoundError(f"The image {image!r} has no video file now.")


@router.get("/stretches/{image:path}", dependencies=CONVERTING, response_class=Response)
def stretch(image: str, collection: TheCollection, start: Second = 0) -> Response:
    """Some seconds of a video, converted so that any browser plays them."""
    return Response(collection.stretch(image, start), media_type="video/mp4")


@router.get("/overview", dependencies=RANKING)
def overview(collection: TheCollection, request: Request) -> list[Group]:
    """The main groups of like images, the largest first. They are made anew as the count moves."""
    count, groups = getattr(request.app.state, "overview", (0, []))
    if abs(len(collection) - count) > count * REGROUPED:
        count, groups = request.app.state.overview = len(collection), collection.overview()
    return [Group(count=one.count, images=list(map(Image.of, one.images))) for one in groups]


@router.get("/copies/{image:path}", dependencies=PICTURES)
def copies(image: str, collection: TheCollection) -> list[Image]:
    """The other files that hold this photograph."""
    collection.images([image])
    return list(map(Image.of, collection.copies(image)))


@router.get("/duplicates")
def duplicates(collection: TheCollection, background: TheBackground) -> list[list[File]]:
    """The groups of copies that have been found so far, each with its best file first."""
    found = background.unstored or collection.duplicates(compare=False)
    return [list(map(_file, group)) for group in found]


@router.post("/duplicates/exceptions", status_code=204)
def not_a_copy(body: NotACopy, collection: TheCollection) -> None:
    """Keep an image apart from the rest of its group."""
    collection.images([body.image])
    collection.not_a_copy(body.image, undo=body.undo)


@router.post("/duplicates", status_code=202, dependencies=ADMIN_ONLY)
def find_duplicates(background: TheBackground) -> None:
    """Look for copies, in the background. GET /status tells how it goes."""
    background.comparing.asked.set()
