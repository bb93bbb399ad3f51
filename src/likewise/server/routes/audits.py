"""Audits of searches, tags and labellings."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from likewise import Audit, LikewiseError
from likewise.common import limits
from likewise.curating.audits.base import audit_to_resume
from likewise.curating.labellings.audit import LabellingAudit
from likewise.curating.stored_audits import answer_either
from likewise.records.results import Interval
from likewise.server.lanes import RANKING
from likewise.server.routes import WRITES, TheCollection, ThePerson, require_ids
from likewise.server.routes.options import filter_options
from likewise.server.schemas import Filters, HeldUp, Id, Ids, Image, Labels, Strict

router = APIRouter(prefix="/audits", tags=["audits"], dependencies=RANKING)


class NewAudit(Filters):
    search: Id | None = None
    labelling: Id | None = Field(None, description="Its name, in place of a search.")
    size: int = Field(60, ge=1, le=limits.AUDITED)
    resume: bool = Field(
        False, description="Draw only if it has no audit. Else your unfinished one, or the latest."
    )


class Answers(HeldUp):
    yes: Ids = Field([])
    no: Ids = Field([])
    labels: Labels = Field({})
    undo: Ids = Field([], description="Alone: take back your last answer for each of these.")
    finish: bool = Field(False, description="Stop here. Anyone may still go on.")


class Extension(Strict):
    k: int = Field(ge=1, le=limits.AUDITED, description="How many more images.")


class Outline(BaseModel):
    id: str
    subject: str = Field(description="The id of the search or the labelling.")
    question: str
    time: float
    drawn_by: str | None
    size: int
    reserve: int = Field(description="By how many images it can still be extended.")
    judges: dict[str, int]


class AuditPage(Outline):
    unanswered: list[Image]
    examples: list[str] = Field(description="The ids of images that show what is meant.")
    classes: list[str] | None = Field(description="As they were when it was drawn.")
    class_ids: list[str] | None = Field(description="Answers may give these in place of names.")

    @classmethod
    def of(cls, audit: Audit) -> "AuditPage":
        ids = audit.class_ids if isinstance(audit, LabellingAudit) else None
        return cls(
            **audit.outline(),
            unanswered=list(map(Image.of, audit.unanswered)),
            examples=[image.id for image in audit.examples],
            classes=None if ids is None else list(ids),
            class_ids=None if ids is None else list(ids.values()),
        )


class Report(Outline):
    stale: str | None
    #: Each is an estimate and its 90% limits.
    figures: dict[str, Interval]
    text: str


@router.post("", dependencies=WRITES)
def draw(body: NewAudit, collection: TheCollection, person: ThePerson) -> AuditPage:
    if body.labelling is not None:
        job = collection.labelling(body.labelling, user=person.name)
        earlier = audit_to_resume(job.audits()) if body.resume else None
        return AuditPage.of(earlier or job.audit(body.size))
    options = filter_options(collection, body)
    search = collection.resume(body.search or "", user=person.name, **options)
    same = (one for one in search.audits() if one.filters == search.options.filters)
    return AuditPage.of((body.resume and audit_to_resume([*same])) or search.audit(body.size))


@router.get("")
def reports(subject: str, collection: TheCollection) -> list[Report]:
    """Those of a search or a labelling, by its id. The latest is first."""
    return [Report(**audit.summary()) for audit in collection.audits(subject)]


@router.get("/outlines")
def outlines(collection: TheCollection, subject: str | None = None) -> list[Outline]:
    """Every audit, or those of one subject, without their findings. The latest is first."""
    return [Outline(**audit.outline()) for audit in collection.audits(subject)]


@router.get("/{audit}")
def resume(audit: str, collection: TheCollection, person: ThePerson) -> AuditPage:
    return AuditPage.of(collection.audit(audit, user=person.name))


@router.get("/{audit}/report")
def report(audit: str, collection: TheCollection) -> Report:
    return Report(**collection.audit(audit).summary())


@router.post("/{audit}/extensions", dependencies=WRITES)
def extend(audit: str, body: Extension, collection: TheCollection, person: ThePerson) -> AuditPage:
    """Add images to be judged, drawn from the result as it was then."""
    (found := collection.audit(audit, user=person.name)).extend(body.k)
    return AuditPage.of(found)


@router.post("/{audit}/answers", status_code=204, dependencies=WRITES)
def answer(audit: str, body: Answers, collection: TheCollection, person: ThePerson) -> None:
    """The answers are on the disk when this answers. Sending them twice is harmless."""
    body.require_sender(person)
    require_ids(collection, [*(given := [*body.yes, *body.no, *body.labels]), *body.undo])
    found = collection.audit(audit, user=person.name)
    if given and body.undo:
        raise LikewiseError("Send an undo without answers.")
    if body.undo:
        found.undo(body.undo, when=body.when)
    else:
        answer_either(found, body.yes, body.no, body.labels, body.when)
    if body.finish:
        found.finish()
