"""The folders that hold the pictures, and what could not be read in them."""

from fastapi import APIRouter
from pydantic import BaseModel

from likewise import LikewiseError, NotFoundError
from likewise.common.arguments import as_path
from likewise.common.messages import displayed
from likewise.server.routes import ADMIN_ONLY, TheBackground, TheCollection
from likewise.server.schemas import Shown, Strict

router = APIRouter(tags=["folders"])


class Folder(Strict):
    path: str


class IndexedFolder(BaseModel):
    path: Shown
    files: int


class Skipped(BaseModel):
    path: Shown
    reason: Shown


@router.get("/folders")
def folders(collection: TheCollection) -> list[str]:
    """Every folder that holds images, for the `folder` filter."""
    return list(map(displayed, collection.folders()))


@router.get("/folders/indexed", dependencies=ADMIN_ONLY)
def indexed(collection: TheCollection) -> list[IndexedFolder]:
    return [IndexedFolder(path=one.path, files=one.files) for one in collection.indexed_folders()]


@router.get("/folders/skipped", dependencies=ADMIN_ONLY)
def skipped(background: TheBackground) -> list[Skipped]:
    """Every file that this server's last run of indexing could not read."""
    return [Skipped(path=str(path), reason=reason) for path, reason in background.skipped]


@router.post("/folders", status_code=202, dependencies=ADMIN_ONLY)
def add_folder(body: Folder, background: TheBackground) -> None:
    """Index and watch another folder on the server."""
    if not as_path(body.path).is_absolute():
        raise LikewiseError("Give the folder's whole path on the server, such as /srv/photos.")
    background.add_folder(body.path)


@router.delete("/folders", status_code=202, dependencies=ADMIN_ONLY)
def remove_folder(path: str, collection: TheCollection, background: TheBackground) -> None:
    """Stop indexing a folder, and hide its images. No file is touched, and the marks stay."""
    known = {displayed(folder): folder for folder in collection.status().folders}
    if path not in known:
        raise NotFoundError(f"{path} is not one of the collection's folders.")
    background.remove_folder(known[path])
