"""Labellings. A name may hold any character, so it is never a part of the path."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask
from starlette.responses import FileResponse, StreamingResponse

from likewise import Labelling
from likewise.exchange.archives import folder_as_zip
from likewise.server.lanes import RANKING
from likewise.server.routes import TheCollection, ThePerson, require_ids
from likewise.server.routes.options import filter_options
from likewise.server.schemas import Filters, Id, Ids, Image, Labels, Strict, Text

router = APIRouter(prefix="/labellings", tags=["labellings"])


def _opened(name: str, collection: TheCollection, person: ThePerson) -> Labelling:
    return collection.labelling(name, user=person.name)


TheLabelling = Annotated[Labelling, Depends(_opened)]
Count = Annotated[int, Query(ge=0, le=200)]


class Summary(BaseModel):
    name: str
    id: str
    maker: str | None
    classes: list[str]

    @classmethod
    def of(cls, job: Labelling) -> "Summary":
        return cls(name=job.name, id=job.id, maker=job.maker, classes=job.classes)


class NewLabelling(Strict):
    name: Id
    classes: dict[Id, Text | None] = Field(description="Each name, with words that describe it.")
    folder: str | None = Field(None, description="Sort only this one of those in GET /folders.")


class Counted(BaseModel):
    label: str | None
    people: int
    models: int
    guessed: int


class NewLabels(Strict):
    labels: Labels = Field({})
    deny: dict[Id, Id] = Field({}, description="Images, each with a class that it is not of.")
    clear: Ids = Field([])


class ClassChange(Strict):
    action: Literal["add", "rename", "merge", "remove"]
    label: Id
    to: Text | None = Field(None, description="Its words, its new name, or the class it joins.")


@router.get("")
def labellings(collection: TheCollection) -> list[Summary]:
    return list(map(Summary.of, collection.labellings.values()))


@router.post("")
def create(body: NewLabelling, collection: TheCollection, person: ThePerson) -> Summary:
    folder = filter_options(collection, Filters.model_validate({"folder": body.folder}))["folder"]
    return Summary.of(
        collection.labelling(body.name, body.classes, user=person.name, folder=folder)
    )


@router.delete("", status_code=204)
def delete(job: TheLabelling, person: ThePerson) -> None:
    """It can be restored, as a tag is."""
    job.delete(by=person.limited_to)


@router.post("/classes")
def change_class(body: ClassChange, job: TheLabelling, person: ThePerson) -> Summary:
    match body.action:
        case "add":
            job.add(body.label, body.to)
        case "rename":
            job.rename_class(body.label, body.to or "", by=person.limited_to)
        case "merge":
            job.merge(body.label, body.to or "", by=person.limited_to)
        case "remove":
            job.remove(body.label, by=person.limited_to)
    return Summary.of(job)


@router.get("/counts", dependencies=RANKING)
def counts(job: TheLabelling) -> list[Counted]:
    """Of each class, and last of "none of these"."""
    return [Counted(label=label, **count._asdict()) for label, count in job.counts().items()]


@router.get("/suggestions", dependencies=RANKING)
def suggest(job: TheLabelling, k: Count = 10) -> list[Image]:
    return list(map(Image.of, job.suggest(k)))


@router.get("/guesses", dependencies=RANKING)
def guesses(job: TheLabelling, label: str | None = None, k: Count = 40) -> list[Image]:
    """The images of one class that no person has labelled, the surest first."""
    return list(map(Image.of, job.guesses(label, k)))


@router.get("/doubtful", dependencies=RANKING)
def doubtful(job: TheLabelling) -> list[Image]:
    return list(map(Image.of, job.doubtful()))


@router.post("/labels", status_code=204)
def label(body: NewLabels, job: TheLabelling, collection: TheCollection) -> None:
    """The labels are on the disk when this answers. Sending them twice is harmless."""
    require_ids(collection, [*body.labels, *body.deny, *body.clear])
    for name in {*body.deny.values()}:
        job.deny([image for image, its in body.deny.items() if its == name], name)
    job.label(body.labels)
    if body.clear:
        job.clear(body.clear)


@router.post("/acceptances")
def accept(job: TheLabelling) -> int:
    """Make the labels that models gave your own. Counts them."""
    return job.accept()


@router.get("/export", response_class=StreamingResponse, dependencies=RANKING)
def export(job: TheLabelling, format: Literal["csv", "imagefolder", "huggingface"]) -> Response:
    """A table, or a folder for training as a ZIP file."""
    scratch = TemporaryDirectory()
    job.export(place := Path(scratch.name, "labels"), format, links=True)
    tidy = BackgroundTask(scratch.cleanup)
    if format == "csv":
        return FileResponse(place, filename="labels.csv", background=tidy)
    headers = {"Content-Disposition": 'attachment; filename="labels.zip"'}
    return StreamingResponse(folder_as_zip(place), 200, headers, "application/zip", tidy)
