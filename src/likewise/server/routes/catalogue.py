"""Routes for use behind another engine: put and remove images, rerank, and record visits."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

import likewise
from likewise.common import limits
from likewise.records.visits import own_name, sent_by
from likewise.server.lanes import PICTURES, RANKING
from likewise.server.routes import TheCollection, ThePerson, examples_of
from likewise.server.schemas import Examples, Id, Ids, Image, Person, Strict, Text, Vector

router = APIRouter(tags=["catalogue"])
Visitor = Annotated[Id | None, Field(description="A service's name for one of its own users.")]


async def _service_or_admin(person: ThePerson) -> None:
    if not (person.admin or person.service):
        raise HTTPException(403, "Only a service or an admin may change the catalogue.")


class Lenient(Strict):
    """Many a catalogue's ids are numbers."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class Item(Lenient):
    id: Id
    picture: Base64Bytes | None = Field(None, description="A file's bytes, in Base64.")
    vector: Vector | None = None
    fields: dict[str, object] | None = Field(None, description="They replace all that it had.")


class Items(Strict):
    items: Annotated[list[Item], Field(max_length=limits.PUT_AT_ONCE)]


class Refusal(BaseModel):
    position: int = Field(description="In the batch, from 0.")
    id: str
    reason: str


class PutReport(BaseModel):
    added: int
    replaced: int
    updated: int = Field(description="Those of which only the fields have changed.")
    unchanged: int
    failed: list[Refusal]


class Listing(Lenient):
    ids: Ids


class Removal(BaseModel):
    removed: int
    unknown: list[str]


class Reranking(Listing):
    text: Text | None = None
    like: Examples = Field([])
    user: Visitor = None


class Visit(Lenient):
    text: Text
    shown: Ids = Field([])
    clicked: Ids = Field([])
    yes: Ids = Field([])
    no: Ids = Field([])
    user: Visitor = None
    id: Id | None = Field(None, description="With one, it may be sent again, or with more clicks.")
    time: float | None = Field(None, description="In seconds since 1970.")


class Feedback(Strict):
    visits: Annotated[list[Visit], Field(max_length=limits.VISITS_AT_ONCE)]


class Receipt(BaseModel):
    ids: list[str]
    visits: int = Field(description="How many were new, or had new clicks.")
    marks: int
    unknown: list[str] = Field(description="What was said of these counts once they are put.")


def _acting_user(person: Person, user: str | None) -> str | None:
    if person.service:
        return own_name(str(person.name), user)
    if person.admin:
        return user
    if user not in (None, person.name):
        raise HTTPException(403, "Only a service or an admin may speak for another user.")
    return person.name


@router.put("/images", dependencies=[Depends(_service_or_admin), *PICTURES])
def put(body: Items, collection: TheCollection) -> PutReport:
    """Add or replace images. Those that do not fail are stored together, and on the disk."""
    if both := next((one for one in body.items if None not in (one.picture, one.vector)), None):
        raise HTTPException(422, f"The item {both.id!r} has a picture and a vector. Give one.")
    report = collection.put_all(
        likewise.Item(one.id, one.picture if one.vector is None else one.vector, one.fields)
        for one in body.items
    )
    failed = [Refusal(position=n, id=id_, reason=str(error)) for n, id_, error in report.failed]
    return PutReport.model_validate(report._asdict() | {"failed": failed})


@router.post("/removals", dependencies=[Depends(_service_or_admin)])
def remove(body: Listing, collection: TheCollection) -> Removal:
    """Remove images that no folder owns. Their marks and clicks stay in the log."""
    return Removal(**collection.remove(body.ids)._asdict())


@router.post("/rerank", dependencies=RANKING)
def rerank(
    body: Reranking, collection: TheCollection, person: ThePerson, request: Request
) -> list[Image]:
    """Reorder ids that are in another engine's order.

    One that is `unknown` has no score. It keeps its place, or without a query comes last.
    """
    request.state.query = body.text
    like, user = examples_of(collection, body.like), _acting_user(person, body.user)
    ranked = collection.rerank_positions(
        body.ids, text=body.text, like=like, user=user, paths=False
    )
    return [Image(id=h.id, unknown=True) if h.unknown else Image.of(h) for _, h in ranked]


@router.post("/feedback")
def feedback(body: Feedback, collection: TheCollection, person: ThePerson) -> Receipt:
    """Record visits, all or none. They are on the disk when this answers."""
    visits = [likewise.Visit(**vars(one)) for one in body.visits]
    if person.service:
        visits = [sent_by(str(person.name), visit) for visit in visits]
    else:
        visits = [replace(visit, user=_acting_user(person, visit.user)) for visit in visits]
    return Receipt(**collection.add_visits(visits, paths=False)._asdict())
