"""Models and the log."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from likewise.server.routes import ADMIN_ONLY, TheBackground, TheCollection, by_name
from likewise.server.schemas import Strict

router = APIRouter(tags=["learning"])


class Concept(BaseModel):
    name: str | None
    searches: int
    images: list[str]


class Model(BaseModel):
    version: int
    time: float
    active: bool
    outdated: bool
    method: str
    marks: int
    searches: int
    #: How many queries' clicks it has learned from.
    queries: int = 0
    gain: float
    margin: float
    confidence: float
    strength: float = 1
    #: Given for the active model only.
    concepts: list[Concept]


class Phrase(BaseModel):
    words: str
    users: dict[str, int]
    images: list[str]


class Losses(BaseModel):
    marks: int = Field(description="Those that stand.")
    searches: int = Field(description="Without those that are tags, or hold others' marks.")
    visits: int


class Choice(Strict):
    version: int | None


@router.get("/models")
def models(collection: TheCollection) -> list[Model]:
    return [
        Model.model_validate(vars(info) | info.summary | ({} if info.active else {"concepts": []}))
        for info in collection.models()
    ]


@router.post("/models", status_code=202, dependencies=ADMIN_ONLY)
def learn(background: TheBackground) -> None:
    """Learn now, in the background. GET /status tells how it goes."""
    background.learning.asked.set()


@router.put("/models/active", status_code=204, dependencies=ADMIN_ONLY)
def use(body: Choice, collection: TheCollection) -> None:
    """Roll back to a model, or to none. The server then stops learning by itself."""
    collection.use_model(body.version)


@router.get("/phrases")
def phrases(collection: TheCollection) -> list[Phrase]:
    """The words that the latest searches have marks for. They count with or without a model."""
    return [
        Phrase(words=one.words, users=by_name(one.users), images=one.images)
        for one in collection.phrases()
    ]


@router.get("/log/users")
def markers(collection: TheCollection) -> dict[str, int]:
    """How many marks each user has in the log."""
    return by_name(collection.markers())


@router.get("/log/losses", dependencies=ADMIN_ONLY)
def losses(user: str, collection: TheCollection) -> Losses:
    """How much DELETE /log would delete of a user."""
    tags, theirs = {tag.id for tag in collection.tags.values()}, collection.searches(2**31, user)
    alone = {one.id for one in theirs if all(mark.user == user for mark in one.history)}
    return Losses(
        marks=collection.markers().get(user, 0),
        searches=len(alone - tags),
        visits=sum(1 for _ in collection.visits(user)),
    )


@router.delete("/log", dependencies=ADMIN_ONLY)
def forget(
    collection: TheCollection, user: str | None = None, search: str | None = None
) -> dict[str, int]:
    searches, marks = collection.forget(user=user, search=search)
    return {"searches": searches, "marks": marks}
