"""Search, mark and rerank."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from likewise import Collection, NotFoundError, Search
from likewise.records import LoggedSearch
from likewise.search.explanation import Explanation
from likewise.server.lanes import RANKING
from likewise.server.routes import TheCollection, ThePerson, TheSearches
from likewise.server.schemas import (
    Ids,
    Image,
    NewMarks,
    NewSearch,
    SearchPage,
    SearchSummary,
    Strict,
    Window,
)
from likewise.wording import displayed

router = APIRouter(tags=["searches"], dependencies=RANKING)
InQuery = Annotated[Window, Query()]


class Listing(Strict):
    ids: Ids


def _options(collection: Collection, window: Window) -> dict[str, Any]:
    options = window.model_dump(include={"min_relevance", "folder", "since", "until"})
    if window.folder is not None:
        known = {displayed(folder): folder for folder in collection.folders()}
        if window.folder not in known:
            raise NotFoundError(f"The collection has no folder {window.folder!r}.")
        options["folder"] = known[window.folder]
    return options | {"k": window.offset + window.k}


def _summary(entry: LoggedSearch) -> dict[str, Any]:
    examples = {
        side: [one if isinstance(one, str) else one["vector"] for one in getattr(entry, side)]
        for side in ("like", "unlike")
    }
    return vars(entry) | examples | {"search": entry.id, "yes": entry.yes, "no": entry.no}


def _page(search: Search, window: Window) -> SearchPage:
    hits = list(map(Image.of, search.hits[window.offset :]))
    ranking: dict[str, Any] = {"model": search.model, "recorded": search.recorded, "hits": hits}
    if window.k:
        ranking |= {
            "remaining": search.remaining._asdict(),
            "nothing_fits": search.nothing_fits,
            "taught": str(search.taught) if search.taught else None,
        }
    return SearchPage.model_validate(_summary(search.entry) | ranking)


@router.post("/searches")
def search(
    body: NewSearch, collection: TheCollection, searches: TheSearches, person: ThePerson
) -> SearchPage:
    # Here and below, names are checked to be ids first, so that none is ever read as a path.
    collection.images(one for one in body.like + body.unlike if isinstance(one, str))
    options = _options(collection, body)
    options.update(user=person.name, method=body.method, taught=body.taught)
    return _page(
        searches.begin(body.text, body.like, body.unlike, record=body.record, **options), body
    )


@router.get("/searches")
def latest(
    collection: TheCollection,
    limit: Annotated[int, Query(ge=0, le=1000)] = 50,
    user: str | None = None,
) -> list[SearchSummary]:
    return [SearchSummary(**_summary(entry)) for entry in collection.searches(limit, user)]


@router.get("/searches/{search}")
def resume(
    search: str, window: InQuery, collection: TheCollection, searches: TheSearches
) -> SearchPage:
    """The search, ranked with all its marks and the active model."""
    return _page(searches.resume(search, **_options(collection, window)), window)


@router.post("/searches/{search}/marks")
def mark(
    search: str, body: NewMarks, collection: TheCollection, searches: TheSearches, person: ThePerson
) -> SearchPage:
    """The marks are on the disk when this answers. Sending them twice is harmless.

    With k = 0, nothing is ranked. On a read-only collection, they only steer this search.
    """
    collection.images(body.yes + body.no + body.clear)
    found = searches.resume(search, **_options(collection, body))
    found.mark(body.yes, body.no, body.clear, user=person.name, ranks=body.ranks)
    return _page(found, body)


@router.get("/searches/{search}/suggestions")
def suggest(
    search: str, window: InQuery, collection: TheCollection, searches: TheSearches
) -> list[Image]:
    found = searches.resume(search, **_options(collection, window))
    return list(map(Image.of, found.suggest(min(window.k, 200))))


@router.get("/searches/{search}/explanations/{image:path}")
def explain(
    search: str, image: str, collection: TheCollection, searches: TheSearches
) -> Explanation:
    collection.images([image])
    return searches.resume(search).explain(image)


@router.post("/rerank")
def rerank(body: Listing, collection: TheCollection) -> list[Image]:
    """Reorder ids that are in another engine's order. Unknown ones come last, with no score."""
    known = {image.id for image in collection.images(body.ids, skip_unknown=True)}
    hits = collection.rerank([id_ for id_ in body.ids if id_ in known])
    return [*map(Image.of, hits), *(Image(id=id_) for id_ in body.ids if id_ not in known)]
