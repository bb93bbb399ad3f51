"""The HTTP routes. This file has their shared dependencies and checks."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, params

from likewise.collection import Collection
from likewise.records.results import Part
from likewise.server import schemas
from likewise.server.assignments import Assignments
from likewise.server.background import Background
from likewise.server.schemas import Person
from likewise.server.searches import Searches


def _state(name: str) -> params.Depends:
    async def get(request: Request) -> object:
        return getattr(request.app.state, name)

    return params.Depends(get)


async def _person(request: Request) -> Person:
    person: Person = request.state.person
    return person


async def _admin(request: Request) -> None:
    if not request.state.person.admin:
        raise HTTPException(403, "Only an admin may do that.")


async def _writable(request: Request) -> None:
    """The store's own refusal has the status of a passing fault, so the page would try for ever."""
    if request.app.state.collection.read_only:
        raise HTTPException(423, "The collection is read-only.")


TheCollection = Annotated[Collection, _state("collection")]
TheBackground = Annotated[Background, _state("background")]
TheSearches = Annotated[Searches, _state("searches")]
ThePerson = Annotated[Person, Depends(_person)]
TheAssignments = Annotated[Assignments, _state("assignments")]
ADMIN_ONLY, WRITES = [Depends(_admin)], [Depends(_writable)]
BINARY = {"schema": {"type": "string", "format": "binary"}}
#: For the schema of a route whose body is a picture's bytes.
UPLOAD = {"requestBody": {"content": {"application/octet-stream": BINARY}}}


def require_ids(collection: Collection, names: Iterable[str]) -> None:
    """The collection also takes paths for names, and no request may make it read a file."""
    collection.images(names)


def examples_of(collection: Collection, given: list[Any]) -> list[Any]:
    found = [Part(one.image, one.box) if isinstance(one, schemas.Part) else one for one in given]
    named = (one.image if isinstance(one, Part) else one for one in found)
    require_ids(collection, (one for one in named if not isinstance(one, list)))
    return found


def by_name(counts: Mapping[str | None, int]) -> dict[str, int]:
    """In JSON, a user without a name has an empty one."""
    return {user or "": count for user, count in counts.items()}
