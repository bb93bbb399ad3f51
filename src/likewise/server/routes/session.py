"""Signing in, and the state of the server."""

import time

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel

from likewise.server.guard import COOKIE
from likewise.server.routes import TheBackground, TheCollection, ThePerson
from likewise.server.schemas import Activity, Id, Person, Strict

router = APIRouter(tags=["session"])
COOKIE_SECONDS = 30 * 24 * 3600


class Credentials(Strict):
    token: Id


class Status(BaseModel):
    person: Person
    #: In seconds since 1970.
    now: float
    encoder: str
    reads_text: bool
    images: int
    missing: int
    searches: int
    marks: int
    visits: int
    model: int | None
    learn_due: bool
    rolled_back: bool
    has_compared: bool
    indexing: Activity
    learning: Activity
    comparing: Activity


@router.post("/session")
def sign_in(
    body: Credentials, collection: TheCollection, request: Request, response: Response
) -> Person:
    """Put a token in a cookie, for a browser."""
    if (user := collection.users.with_token(token := body.token.strip())) is None:
        raise HTTPException(401, "That token is not valid. An admin can make a new one.")
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    response.set_cookie(COOKIE, token, COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")
    return Person.of(user)


@router.delete("/session", status_code=204)
def sign_out(response: Response) -> None:
    response.delete_cookie(COOKIE)


@router.get("/status")
def status(collection: TheCollection, background: TheBackground, person: ThePerson) -> Status:
    found = collection.status()
    jobs = {job: getattr(background, job).activity for job in ("indexing", "comparing")}
    jobs["learning"] = background.learning_under(found.model)
    return Status.model_validate(vars(found) | jobs | {"person": person, "now": time.time()})
