"""Audits of searches, tags and labellings."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from likewise import Audit, limits
from likewise.curating.labelling_audit import LabellingAudit, answer_either
from likewise.records import Interval
from likewise.server.lanes import RANKING
from likewise.server.routes import TheCollection, ThePerson, require_ids
from likewise.server.routes.options import filter_options
from likewise.server.schemas import Filters, Id, Ids, Image, Labels, Strict

router = APIRouter(prefix="/audits", tags=["audits"], dependencies=RANKING)


class NewAudit(Filters):
    search: Id | None = None
    labelling: Id | None = Field(None, description="Its name, in place of a search.")
    size: int = Field(60, ge=1, le=limits.AUDITED)


class Answers(Strict):
    yes: Ids = Field([])
    no: Ids = Field([])
    labels: Labels = Field({})
    finish: bool = Field(False, description="Stop early, and make marks of the answers so far.")


class AuditPage(BaseModel):
    id: str
    subject: str = Field(description="The id of the search or the labelling.")
    size: int
    unanswered: list[Image]
    classes: list[str] | None = None

    @classmethod
    def of(cls, audit: Audit) -> "AuditPage":
        classes = audit.classes if isinstance(audit, LabellingAudit) else None
        left = list(map(Image.of, audit.unanswered))
        return cls(
            id=audit.id, subject=audit.subject, size=audit.size, unanswered=left, classes=classes
        )


class Report(BaseModel):
    id: str
    time: float
    size: int
    judges: dict[str, int]
    stale: str | None
    #: Each is an estimate and its 90% limits.
    figures: dict[str, Interval]
    text: str


@router.post("")
def draw(body: NewAudit, collection: TheCollection, person: ThePerson) -> AuditPage:
    if body.labelling is not None:
        return AuditPage.of(collection.labelling(body.labelling, user=person.name).audit(body.size))
    search = collection.resume(
        body.search or "", user=person.name, **filter_options(collection, body)
    )
    return AuditPage.of(search.audit(body.size))


@router.get("")
def latest(subject: str, collection: TheCollection) -> list[Report]:
    """Those of a search or a labelling, by its id. The latest is first."""
    return [Report(**audit.summary()) for audit in collection.audits(subject)[:5]]


@router.get("/{audit}")
def resume(audit: str, collection: TheCollection, person: ThePerson) -> AuditPage:
    return AuditPage.of(collection.audit(audit, user=person.name))


@router.get("/{audit}/report")
def report(audit: str, collection: TheCollection) -> Report:
    return Report(**collection.audit(audit).summary())


@router.post("/{audit}/answers", status_code=204)
def answer(audit: str, body: Answers, collection: TheCollection, person: ThePerson) -> None:
    """The answers are on the disk when this answers."""
    require_ids(collection, [*body.yes, *body.no, *body.labels])
    found = collection.audit(audit, user=person.name)
    answer_either(found, body.yes, body.no, body.labels)
    if body.finish:
        found.finish()
