"""The checks and fields shared by requests that store labels or audit answers."""

from fastapi import Depends, HTTPException
from pydantic import Field

from likewise.server.routes import TheCollection
from likewise.server.schemas import Id, Person, Strict


class HeldUp(Strict):
    """A request that may have waited in a browser."""

    when: float | None = Field(
        None, gt=0, description="When it was made, by `now` in GET /status. The latest stands."
    )
    user: Id | None = Field(None, description="Refuse it if anyone else is signed in.")

    def require_sender(self, person: Person) -> None:
        if self.user not in (None, person.name or ""):
            raise HTTPException(409, "That is another user's.")


async def _writable(collection: TheCollection) -> None:
    """The store's own refusal has the status of a passing fault, so the page would try for ever."""
    if collection.read_only:
        raise HTTPException(423, "The collection is read-only.")


WRITES = [Depends(_writable)]
