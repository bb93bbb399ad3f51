"""Routes for an image's details, thumbnail, preview and video, and for uploaded examples."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.responses import FileResponse

from likewise import NotFoundError
from likewise.media.formats import VIDEO_SUFFIXES, suffix
from likewise.server.lanes import CONVERTING, PICTURES
from likewise.server.routes import BINARY, UPLOAD, TheCollection
from likewise.server.schemas import Image

router = APIRouter(tags=["images"])

Second = Annotated[float, Field(ge=0, description="Of a video, from its start.")]
_JPEG: dict[str, Any] = {
    "dependencies": PICTURES,
    "response_class": Response,
    "responses": {200: {"content": {"image/jpeg": BINARY}}},
}
#: Browsers play what they can of these, and choose by the content.
_VIDEO_TYPES = {"webm": "video/webm", "mkv": "video/webm", "avi": "video/x-msvideo"}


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


@router.post("/examples", openapi_extra=UPLOAD)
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
