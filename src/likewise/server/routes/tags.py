"""Tags. A name may hold any character, so it is never a part of the path."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from likewise import Collection, Tag
from likewise.curating.refreshing import Refresh
from likewise.records.log import LoggedSearch, ids_in
from likewise.server.lanes import RANKING
from likewise.server.routes import TheCollection, ThePerson, TheSearches
from likewise.server.routes.options import filter_options, stored_filters
from likewise.server.schemas import Filters, Id, Image, SidecarExport, Strict
from likewise.server.settings import MOST_HITS

router = APIRouter(tags=["tags"])
THUMBNAILS, SHOWN = 6, 24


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
    has_arrivals: bool = Field(description="If false, no image has come since its last review.")


class NewTag(Filters):
    name: Id
    search: Id
    replace: bool = False
    min_relevance: float | None = Field(None, ge=0, le=1, description="Its cut-off.")


class Name(Strict):
    name: Id


class NewRefresh(Name):
    dry_run: bool = Field(False, description="Only tell what it would change.")


class SidecarCount(BaseModel):
    images: int


class Refreshed(BaseModel):
    joined: int
    left: int
    joined_images: list[str] = Field(description="The first few.")
    left_images: list[str]

    @classmethod
    def of(cls, change: Refresh) -> "Refreshed":
        (joined, left), shown = map(len, change), ([h.id for h in its[:SHOWN]] for its in change)
        return cls(joined=joined, left=left, joined_images=next(shown), left_images=next(shown))


def _summary(
    collection: Collection, tag: Tag, entry: LoggedSearch | None = None, arrivals: bool = True
) -> TagSummary:
    entry = entry or tag.search().entry
    told = {"yes": len(yes := entry.yes), "images": (yes + ids_in(entry.like))[:THUMBNAILS]}
    told |= {"filters": stored_filters(collection, entry.options), "has_arrivals": arrivals}
    return TagSummary.model_validate(vars(tag) | told | {"search": tag.id})


@router.get("/tags")
def tags(collection: TheCollection, deleted: bool = False) -> list[TagSummary]:
    """With `deleted`, those that can be restored, the last to go first."""
    return [_summary(collection, *each) for each in collection.tags.entries(deleted=deleted)]


@router.post("/tags")
def save(
    body: NewTag, collection: TheCollection, searches: TheSearches, person: ThePerson
) -> TagSummary:
    """The tag gets a search of its own, if this one is another user's or another tag's."""
    options = filter_options(collection, body) | {"fold": None, "varied": False}
    search = searches.resume(body.search, person.name, **options)
    given = body.model_dump(include={"name", "replace", "min_relevance"})
    return _summary(collection, search.save(**given, by=person.limited_to))


@router.patch("/tags")
def rename(name: str, body: Name, collection: TheCollection, person: ThePerson) -> TagSummary:
    (tag := collection.tags[name]).rename(body.name, by=person.limited_to)
    return _summary(collection, tag)


@router.delete("/tags", status_code=204)
def delete(name: str, collection: TheCollection, person: ThePerson) -> None:
    """It can be restored. Its search and its marks stay in the log."""
    collection.tags[name].delete(by=person.limited_to)


@router.post("/tags/restorations")
def restore(body: Name, collection: TheCollection, person: ThePerson) -> TagSummary:
    """By a deleted tag's name, or the id of its search. It replaces any tag of that name."""
    return _summary(collection, collection.tags.restore(body.name, by=person.limited_to))


@router.post("/tags/refreshes", dependencies=RANKING)
def refresh(body: NewRefresh, collection: TheCollection, person: ThePerson) -> Refreshed:
    """Fit it again, with the team's model and the collection as they are today."""
    tag = collection.tags[body.name]
    return Refreshed.of(tag.refresh(dry_run=body.dry_run, by=person.limited_to))


@router.delete("/tags/refreshes", status_code=204)
def undo_refresh(name: str, collection: TheCollection, person: ThePerson) -> None:
    collection.tags[name].undo_refresh(by=person.limited_to)


@router.get("/tags/sidecars", dependencies=RANKING)
def count_sidecars(
    asked: Annotated[SidecarExport, Query()], collection: TheCollection
) -> SidecarCount:
    """What POST /tags/sidecars would cover."""
    return SidecarCount(images=collection.tags[asked.name].search().count_matches(asked.cut).total)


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
