"""Tags. A name may hold any character, so it is never a part of the path."""

from datetime import UTC, datetime, timedelta
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from likewise import Tag
from likewise.messages import displayed
from likewise.server.lanes import RANKING
from likewise.server.routes import TheCollection, TheSearches
from likewise.server.routes.windows import filtered
from likewise.server.schemas import Filters, Id, Image, Strict
from likewise.server.settings import MOST_HITS

router = APIRouter(tags=["tags"])
PICTURES = 6


class TagSummary(BaseModel):
    name: str
    search: str
    filters: dict[str, Any] = Field(description="Those that it was saved with.")
    yes: int
    images: list[str]


class NewTag(Filters):
    name: Id
    search: Id
    replace: bool = False


class Name(Strict):
    name: Id


def _summary(tag: Tag) -> TagSummary:
    search = tag.search()
    entry, options = search.entry, search.options.flat()
    filters = {name: options[name] for name in Filters.model_fields if options[name] is not None}
    for name, back in (("since", 0), ("until", 1)):
        if name in filters:
            day = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=filters[name] - back)
            filters[name] = day.date().isoformat()
    if isinstance(folder := filters.pop("folder", None), str):
        filters["folder"] = displayed(folder)
    images = [one for one in entry.yes + entry.like if isinstance(one, str)][:PICTURES]
    return TagSummary(
        name=tag.name, search=tag.id, filters=filters, yes=len(entry.yes), images=images
    )


@router.get("/tags")
def tags(collection: TheCollection) -> list[TagSummary]:
    return list(map(_summary, collection.tags.values()))


@router.post("/tags")
def save(body: NewTag, collection: TheCollection, searches: TheSearches) -> TagSummary:
    search = searches.resume(body.search, **filtered(collection, body) | {"fold": None})
    return _summary(search.save(body.name, replace=body.replace))


@router.patch("/tags")
def rename(name: str, body: Name, collection: TheCollection) -> TagSummary:
    (tag := collection.tags[name]).rename(body.name)
    return _summary(tag)


@router.delete("/tags", status_code=204)
def delete(name: str, collection: TheCollection) -> None:
    """Its search and its marks stay in the log."""
    collection.tags[name].delete()


@router.get("/tags/new", dependencies=RANKING)
def new(name: str, collection: TheCollection) -> list[Image]:
    """The unmarked matches that were added since the tag was saved or last reviewed."""
    return list(map(Image.of, collection.tags[name].new()[:MOST_HITS]))


@router.post("/tags/reviews", status_code=204)
def review(body: Name, collection: TheCollection) -> None:
    collection.tags[body.name].review()
