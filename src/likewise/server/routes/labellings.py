"""Labellings. A name may hold any character, so it is never a part of the path.

A labelling's id may stand for its name, and a class's id for the class's.
"""

from tempfile import TemporaryFile
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, Field
from starlette.responses import StreamingResponse

from likewise import Labelling
from likewise.server.lanes import EXPORTING, RANKING
from likewise.server.routes import WRITES, TheCollection, ThePerson, require_ids
from likewise.server.routes.matches import Format, attachment, pieces_of
from likewise.server.routes.options import filter_options
from likewise.server.routes.tags import NewRefresh, Refreshed
from likewise.server.schemas import Filters, HeldUp, Id, Ids, Image, Labels, Strict, Text
from likewise.server.settings import MOST_HITS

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


class Changed(Summary):
    labels: int = Field(description="How many labels moved to another class, or went with theirs.")


class NewLabelling(Strict):
    name: Id
    classes: dict[Id, Text | None] = Field(description="Each name, with words that describe it.")
    folder: str | None = Field(None, description="Sort only this one of those in GET /folders.")


class Counted(BaseModel):
    label: str | None
    id: str | None
    people: int
    models: int
    guessed: int


class NewLabels(HeldUp):
    add: dict[Id, Text | None] = Field({}, description="Classes to add first, unless it has them.")
    labels: Labels = Field({})
    deny: dict[Id, Id] = Field({}, description="Images, each with a class that it is not of.")
    clear: Ids = Field([])
    keep: Ids = Field([], description="Images whose labels are to be doubtful no more.")


class Undo(HeldUp):
    images: Ids
    given: float = Field(gt=0, description="The `when` of the labels to take back.")


class ClassChange(Strict):
    action: Literal["add", "rename", "merge", "remove"]
    label: Id
    to: Text | None = Field(None, description="Its words, its new name, or the class it joins.")


@router.get("")
def labellings(collection: TheCollection) -> list[Summary]:
    found = map(Summary.of, collection.labellings.values())
    return [job for job in found if job.classes]  # one that was deleted just now has none


@router.post("", dependencies=WRITES)
def create(body: NewLabelling, collection: TheCollection, person: ThePerson) -> Summary:
    folder = filter_options(collection, Filters.model_validate({"folder": body.folder}))["folder"]
    return Summary.of(
        collection.labelling(body.name, body.classes, user=person.name, folder=folder)
    )


@router.delete("", status_code=204, dependencies=WRITES)
def delete(job: TheLabelling, person: ThePerson) -> None:
    """It can be restored, as a tag is."""
    job.delete(by=person.limited_to)


@router.post("/classes", dependencies=WRITES)
def change_class(body: ClassChange, job: TheLabelling, person: ThePerson) -> Changed:
    """POST /tags/restorations, with the class's id, undoes a merge or a removal."""
    count = 0
    match body.action:
        case "add":
            job.add(body.label, body.to)
        case "rename":
            job.rename_class(body.label, body.to or "", by=person.limited_to)
        case "merge":
            count = job.merge(body.label, body.to or "", by=person.limited_to)
        case "remove":
            count = job.remove(body.label, by=person.limited_to)
    return Changed(**dict(Summary.of(job)), labels=count)


@router.get("/counts", dependencies=RANKING)
def counts(job: TheLabelling) -> list[Counted]:
    """Of each class, and last of "none of these"."""
    found, ids = job.counts(), job.class_ids
    return [
        Counted(label=name, id=job.id if name is None else ids.get(name), **count._asdict())
        for name, count in found.items()
    ]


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


@router.get("/labels", dependencies=RANKING)
def labelled(
    job: TheLabelling,
    label: str | None = None,
    k: Annotated[int, Query(ge=0, le=MOST_HITS)] = 40,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> list[Image]:
    """The images that people have given one class, the latest first."""
    return list(map(Image.of, job.labelled(label, k, offset=offset)))


@router.post("/labels", status_code=204, dependencies=WRITES)
def label(body: NewLabels, job: TheLabelling, collection: TheCollection, person: ThePerson) -> None:
    """All of it is on the disk when this answers, or none. Sending it twice is harmless."""
    body.require_sender(person)
    require_ids(collection, [*body.labels, *body.deny, *body.clear, *body.keep])
    job.label(**body.model_dump(exclude={"user"}))


@router.post("/undos", dependencies=WRITES)
def undo(body: Undo, job: TheLabelling, collection: TheCollection, person: ThePerson) -> int:
    """Take back a round of your labels, where you have said nothing else since. Counts them."""
    body.require_sender(person)
    require_ids(collection, body.images)
    return job.undo(body.images, body.given, when=body.when)


@router.post("/refreshes", dependencies=RANKING)
def refresh(body: NewRefresh, collection: TheCollection, person: ThePerson) -> Refreshed:
    """Fit it again, with the team's model and the collection as they are today."""
    job = collection.labelling(body.name)
    return Refreshed.of(job.refresh(dry_run=body.dry_run, by=person.limited_to))


@router.delete("/refreshes", status_code=204)
def undo_refresh(job: TheLabelling, person: ThePerson) -> None:
    job.undo_refresh(by=person.limited_to)


@router.post("/acceptances", dependencies=WRITES)
def accept(job: TheLabelling) -> int:
    """Make the labels that models gave your own. Counts them."""
    return job.accept()


@router.get("/export", response_class=StreamingResponse, dependencies=EXPORTING)
def export(job: TheLabelling, format: Literal["csv", "imagefolder", "huggingface"]) -> Response:
    """A table, or a folder for training as a ZIP file."""
    file = TemporaryFile()  # noqa: SIM115 - it has no name, and goes with the response
    report = job.export(file, format)
    kind: Format = "csv" if format == "csv" else "zip"
    return attachment(pieces_of(file), kind, report.images, len(report.left_out), "labels")
