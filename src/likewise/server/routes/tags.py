"""Tags. A name may hold any character, so it is never a part of the path."""

from datetime import UTC, datetime, timedelta
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from likewise import Tag
from likewise.logged import ids_in
from likewise.messages import displayed
from likewise.server.lanes import RANKING
from likewise.server.routes import TheCollection, ThePerson, TheSearches
from likewise.server.routes.options import filter_options
from likewise.server.schemas import Filters, Id, Image, Strict
from likewise.server.settings import MOST_HITS

router = APIRouter(tags=["tags"])
THUMBNAILS = 6


class TagSummary(BaseModel):
    name: str
    search: str
    filters: dict[str, Any] = Field(description="Those that it was saved with.")
    yes: int
    images: list[str]
    maker: str | None
    labelling: str | None = Field(description="The id of the labelling that it is a class of.")
    min_relevance: float
    deleted: float | None = Field(description="When it was deleted or replaced.")


class NewTag(Filters):
    name: Id
    search: Id
    replace: bool = False
    min_relevance: float | None = Field(None, ge=0, le=1, description="Its cut-off.")


class Name(Strict):
    name: Id


def _summary(tag: Tag) -> TagSummary:
    search = tag.search()
    entry, options = search.entry, search.options.flat()
    filters = {name: options[name] for name in Filters.model_fields if options[name] is not None}
    # `until` is stored as the first second after the span, which lies in the next day.
    for name, back in (("since", 0), ("until", 1)):
        if name in filters:
            day = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=filters[name] - back)
            filters[name] = day.date().isoformat()
    filters.pop("folder", None)
    if len(folders := search.options.filters.folder) == 1:  # a request can name only one
        filters["folder"] = displayed(folders[0])
    images = (entry.yes + ids_in(entry.like))[:THUMBNAILS]
    return TagSummary.model_validate(
        vars(tag) | {"search": tag.id, "filters": filters, "yes": len(entry.yes), "images": images}
    )


@router.get("/tags")
def tags(collection: TheCollection, deleted: bool = False) -> list[TagSummary]:
    """With `deleted`, those that can be restored, the last to go first."""
    return list(map(_summary, collection.tags.deleted() if deleted else collection.tags.values()))


@router.post("/tags")
def save(
    body: NewTag, collection: TheCollection, searches: TheSearches, person: ThePerson
) -> TagSummary:
    """The tag gets a search of its own, if this one is another user's or another tag's."""
    search = searches.resume(
        body.search, person.name, **filter_options(collection, body) | {"fold": None}
    )
    given = body.model_dump(include={"name", "replace", "min_relevance"})
    return _summary(search.save(**given, by=person.limited_to))


@router.patch("/tags")
def rename(name: str, body: Name, collection: TheCollection, person: ThePerson) -> TagSummary:
    (tag := collection.tags[name]).rename(body.name, by=person.limited_to)
    return _summary(tag)


@router.delete("/tags", status_code=204)
def delete(name: str, collection: TheCollection, person: ThePerson) -> None:
    """It can be restored. Its search and its marks stay in the log."""
    collection.tags[name].delete(by=person.limited_to)


@router.post("/tags/restorations")
def restore(body: Name, collection: TheCollection, person: ThePerson) -> TagSummary:
    """By a deleted tag's name, or the id of its search. It replaces any tag of that name."""
    return _summary(collection.tags.restore(body.name, by=person.limited_to))


@router.get("/tags/new", dependencies=RANKING)
def new(name: str, collection: TheCollection, person: ThePerson, peek: bool = False) -> list[Image]:
    """The unmarked matches that were added since the tag was saved or last reviewed.

    Unless this is only a `peek`, they are what your next review dismisses.
    """
    return list(map(Image.of, collection.tags[name].new(user=person.name, peek=peek)[:MOST_HITS]))


@router.post("/tags/reviews", status_code=204)
def review(body: Name, collection: TheCollection, person: ThePerson) -> None:
    """What has arrived since your last list stays new."""
    collection.tags[body.name].review(user=person.name)
