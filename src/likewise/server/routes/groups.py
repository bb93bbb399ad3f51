"""The collection's main groups, and its copies."""

from contextlib import suppress

from fastapi import APIRouter, Request
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from likewise import Hit, NotFoundError
from likewise.server.lanes import PICTURES, RANKING
from likewise.server.routes import ADMIN_ONLY, UPLOAD, TheBackground, TheCollection, require_ids
from likewise.server.schemas import Id, Image, Strict
from likewise.server.settings import MOST_HITS

router = APIRouter(tags=["groups"])


class Group(BaseModel):
    name: str | None
    count: int
    images: list[Image]


class File(Image):
    bytes: int = 0


class NotACopy(Strict):
    image: Id
    undo: bool = False


def _file(hit: Hit) -> File:
    file = File.of(hit)
    with suppress(OSError):
        file.bytes = hit.paths[0].stat().st_size
    return file


@router.get("/overview", dependencies=RANKING)
def overview(collection: TheCollection) -> list[Group]:
    """The main groups of like images, the largest first."""
    return [
        Group(name=one.name, count=one.count, images=list(map(Image.of, one.images)))
        for one in collection.overview()
    ]


@router.get("/overview/{image:path}", dependencies=RANKING)
def group(image: str, collection: TheCollection) -> Group:
    """The group that holds an image, with its images, the most typical first."""
    for one in collection.overview():
        if image in one.ids:
            images = list(map(Image.of, collection.images(one.ids[:MOST_HITS])))
            return Group(name=one.name, count=one.count, images=images)
    raise NotFoundError(f"No group holds the image {image!r} now.")


@router.get("/copies/{image:path}", dependencies=PICTURES)
def copies(image: str, collection: TheCollection) -> list[Image]:
    """The other files that hold this photograph."""
    require_ids(collection, [image])
    return list(map(Image.of, collection.copies(image)))


@router.post("/copies", dependencies=PICTURES, openapi_extra=UPLOAD)
async def copies_of_upload(request: Request, collection: TheCollection) -> list[Image]:
    """The files that hold the photograph in the body. It is not kept."""
    return list(map(Image.of, await run_in_threadpool(collection.copies, await request.body())))


@router.get("/duplicates")
def duplicates(collection: TheCollection, background: TheBackground) -> list[list[File]]:
    """The groups of copies that have been found so far, each with its best file first."""
    found = background.unstored_duplicates or collection.duplicates(compare=False)
    return [list(map(_file, group)) for group in found]


@router.post("/duplicates", status_code=202, dependencies=ADMIN_ONLY)
def find_duplicates(background: TheBackground) -> None:
    """Look for copies, in the background. GET /status tells how it goes."""
    background.comparing.asked.set()


@router.post("/duplicates/exceptions", status_code=204)
def not_a_copy(body: NotACopy, collection: TheCollection) -> None:
    """Keep an image apart from the rest of its group."""
    require_ids(collection, [body.image])
    collection.not_a_copy(body.image, undo=body.undo)
