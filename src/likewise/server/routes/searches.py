"""Search and mark."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import Field

from likewise import Collection, Part, Search
from likewise.records import results
from likewise.records.log import Example, LoggedSearch, Mark
from likewise.records.results import Box
from likewise.search.explanation import Explanation
from likewise.server.lanes import RANKING
from likewise.server.routes import (
    TheAssignments,
    TheCollection,
    ThePerson,
    TheSearches,
    by_name,
    examples_of,
    require_ids,
)
from likewise.server.routes.options import InQuery, filter_options, search_options, stored_filters
from likewise.server.schemas import (
    FilteredOut,
    Filters,
    Id,
    Ids,
    Image,
    MarkedPage,
    NewMarks,
    NewSearch,
    Person,
    Piece,
    Remaining,
    SearchPage,
    SearchSummary,
    Strict,
    TagName,
    Text,
    Verdict,
    Window,
)

router = APIRouter(tags=["searches"], dependencies=RANKING)


class Marked(Filters):
    wanted: bool | None = Field(None, description="Without it, those on which people disagree.")


class Suggestions(Window):
    reviewer: Id | None = Field(None, description="Any name. Each gets images that no other holds.")
    judging: Id | None = Field(None, description="The image on that reviewer's screen.")


class Hold(Strict):
    reviewer: Id
    images: Ids


def _disagreements(disputed: Mapping[str, list[Mark]]) -> dict[str, dict[str, bool]]:
    return {
        image: {mark.user or "": bool(mark.wanted) for mark in marks}
        for image, marks in disputed.items()
    }


def _ids_or_vectors(examples: Iterable[Example]) -> list[str | list[float]]:
    return [example["vector"] if isinstance(example, dict) else example for example in examples]


def _summary(collection: Collection, entry: LoggedSearch) -> SearchSummary:
    return SearchSummary(
        search=entry.id,
        user=entry.user,
        time=entry.time,
        text=entry.text,
        like=_ids_or_vectors(entry.like),
        unlike=_ids_or_vectors(entry.unlike),
        yes=entry.yes,
        no=entry.no,
        without=entry.options.get("without") or None,
        literal=entry.options.get("literal") or False,
        boxes={image: mark.box for image, mark in entry.marks.items() if mark.box},
        filters=stored_filters(collection, entry.options),
        markers=by_name(entry.markers),
        disputed=_disagreements(entry.disputed),
    )


def _with_boxes(images: list[str], boxes: Mapping[str, Box | None]) -> list[str | Part]:
    return [Part(image, box) if (box := boxes.get(image)) else image for image in images]


def _own_verdicts(entry: LoggedSearch, person: Person) -> dict[str, Verdict]:
    """The marks that a person can take back."""
    theirs = (m for m in entry.standing if None in (m.user, person.name) or m.user == person.name)
    return _verdicts(theirs)


def _verdicts(marks: Iterable[Mark]) -> dict[str, Verdict]:
    return {mark.image: "yes" if mark.wanted else "no" for mark in marks}


def _page(collection: Collection, search: Search, window: Window, person: Person) -> SearchPage:
    """Who types a tag's name is shown the tag's marks, since a mark here changes those."""
    own = _own_verdicts(entry := search.with_tag, person)
    others = (mark for mark in entry.standing if mark.image not in own)
    page = SearchPage(
        **dict(_summary(collection, entry)),
        hits=list(map(Image.of, search.hits[window.offset :])),
        model=search.model,
        recorded=search.recorded,
        tags=[one.name for one in collection.tags.of(search.id)],
        pieces=[Piece(**piece._asdict()) for piece in search.request.pieces],
        proposed=len(entry.proposed),
        cut_off=search.cut_off,
        of_others={mark.image: mark.user or "" for mark in others},
    )
    if tag := search.tag:
        saved = entry if tag.search == search.id else collection.resume(tag.search).entry
        filters = stored_filters(collection, saved.options)
        page.tag = TagName(name=tag.name, search=tag.search, filters=filters)
    if window.k:
        taught = search.taught
        known = len(search.passing({*entry.yes} - search.entry.marks.keys()))
        left = results.Remaining._make(count - known for count in search.remaining)
        page.remaining = Remaining(**left._asdict(), is_vague=left.is_vague)
        page.nothing_fits = search.nothing_fits
        page.borderline = list(map(Image.of, search.borderline()))
        if out := search.filtered_out:
            text = search.request.unfiltered if search.request.filters else search.entry.text
            page.filtered_out = FilteredOut(**out._asdict(), text=text or None)
        page.taught = str(taught) if taught else None
        page.teaches = taught.tag if taught.teaches else None
        page.taught_by = by_name(taught.users)
    return page


@router.post("/searches")
def search(
    body: NewSearch,
    collection: TheCollection,
    searches: TheSearches,
    person: ThePerson,
    request: Request,
) -> SearchPage:
    request.state.query = body.text
    like, unlike = (examples_of(collection, side) for side in (body.like, body.unlike))
    # The collection would take an unknown name for a path, and no request may make it read a file.
    known = {one.id: one.row for one in collection.images(body.among or (), skip_unknown=True)}
    unknown = [id_ for id_ in body.among or () if known.get(id_) is None]
    earlier = searches.resume(body.marks_from) if body.marks_from else None
    query = body.model_dump(include={"method", "where", "record", "literal", "today"})
    query["among"] = body.among and list(known)
    found = searches.begin(
        body.text, like, unlike, user=person.name, **query, **search_options(collection, body)
    )
    if earlier:
        found.take_marks(earlier)
    return _page(collection, found, body, person).model_copy(update={"unknown": unknown})


@router.get("/searches")
def latest(
    collection: TheCollection,
    limit: Annotated[int, Query(ge=0, le=1000)] = 50,
    user: str | None = None,
) -> list[SearchSummary]:
    return [_summary(collection, entry) for entry in collection.searches(limit, user)]


@router.get("/searches/{search}")
def resume(
    search: str,
    window: InQuery,
    collection: TheCollection,
    searches: TheSearches,
    person: ThePerson,
) -> SearchPage:
    """The search, ranked with all its marks and the active model."""
    found = searches.resume(search, **search_options(collection, window))
    return _page(collection, found, window, person)


@router.post("/searches/{search}/marks")
def mark(
    search: str, body: NewMarks, collection: TheCollection, searches: TheSearches, person: ThePerson
) -> MarkedPage:
    """The marks are on the disk when this answers. Sending them twice is harmless.

    With k = 0, nothing is ranked. On a read-only collection, they only steer this search.
    """
    body.require_sender(person)
    require_ids(collection, named := body.yes + body.no + body.clear)
    found = searches.resume(search, **search_options(collection, body))
    standing, own = _verdicts((entry := found.with_tag).standing), _own_verdicts(entry, person)
    before = {image: own.get(image, "clear") for image in named}
    yes, no, clear = (
        [image for image in side if body.only_if.get(image) in (None, standing.get(image, "clear"))]
        for side in (body.yes, body.no, body.clear)
    )
    found.mark(
        _with_boxes(yes, body.boxes), no, clear, user=person.name, ranks=body.ranks, when=body.when
    )
    page = dict(_page(collection, found, body, person))
    return MarkedPage(**page, before={} if body.user is None else before)


@router.post("/searches/{search}/acceptances")
def accept(search: str, searches: TheSearches, person: ThePerson) -> int:
    """Make the marks that models gave your own. Counts them."""
    return searches.resume(search, person.name).accept()


@router.get("/searches/{search}/marks")
def marked(
    search: str, asked: Annotated[Marked, Query()], collection: TheCollection, searches: TheSearches
) -> list[Image]:
    """The images that are marked yes, or no, and pass the filters. The latest comes first."""
    found = searches.resume(search, **filter_options(collection, asked))
    marks = sorted(found.with_tag.marks.values(), key=lambda mark: -mark.time)
    alike = [mark.image for mark in marks if mark.wanted is asked.wanted]
    ids = found.disputed if asked.wanted is None else alike
    return list(map(Image.of, collection.images(found.passing(ids))))


@router.get("/searches/{search}/suggestions")
def suggest(
    search: str,
    asked: Annotated[Suggestions, Query()],
    collection: TheCollection,
    searches: TheSearches,
    assignments: TheAssignments,
) -> list[Image]:
    found, count = searches.resume(search, **search_options(collection, asked)), min(asked.k, 200)
    if asked.reviewer is None:
        return list(map(Image.of, found.suggest(count)))
    hits = assignments.assign(_subject(found), asked.reviewer, asked.judging, count, found.suggest)
    return list(map(Image.of, hits))


@router.put("/searches/{search}/holds")
def hold(search: str, body: Hold, searches: TheSearches, assignments: TheAssignments) -> list[str]:
    """Keep suggestions from other reviewers for two more minutes. Lists those that one has now."""
    return assignments.hold(_subject(searches.resume(search)), body.reviewer, body.images)


def _subject(search: Search) -> str:
    """Those who open a tag and those who type its name review the same thing."""
    return search.tag.search if search.tag else search.id


@router.get("/searches/{search}/explanations/{image:path}")
def explain(
    search: str,
    image: str,
    collection: TheCollection,
    searches: TheSearches,
    taught: bool | None = None,
    without: Text | None = None,
) -> Explanation:
    """With the `taught` and `without` of a list of hits, it explains the relevance in that list."""
    require_ids(collection, [image])
    given = {"taught": taught, "without": without}
    options: dict[str, Any] = {name: its for name, its in given.items() if its is not None}
    return searches.resume(search, **options).explain(image)
