"""The bodies of requests and answers for searches, and those that several routes share."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from fastapi import HTTPException
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from likewise import Hit
from likewise.common import limits
from likewise.common.messages import displayed
from likewise.media.formats import is_video
from likewise.records.fields import plain
from likewise.records.results import Box, Description, ImageInfo, User
from likewise.search.options import Cut
from likewise.server.settings import MOST_EXAMPLES, MOST_HITS

Shown = Annotated[str, AfterValidator(displayed)]
Id = Annotated[str, Field(max_length=limits.NAME_CHARACTERS)]
Ids = Annotated[list[Id], Field(max_length=MOST_HITS)]
Vector = Annotated[list[float], Field(max_length=limits.VECTOR_WIDTH)]
Text = Annotated[str, Field(max_length=limits.TEXT_CHARACTERS)]
Labels = Annotated[
    dict[Id, Id | None],
    Field(max_length=MOST_HITS, description="Each image's class. null is none of these."),
]
Verdict = Literal["yes", "no", "clear"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Part(Strict):
    image: Id
    box: Box = Field(description="Left, top, right and bottom, from 0 to 1.")


Examples = Annotated[list[Id | Vector | Part], Field(max_length=MOST_EXAMPLES)]


class Person(BaseModel):
    name: str | None
    admin: bool
    signed_in: bool
    service: bool = False

    @classmethod
    def of(cls, user: User) -> Self:
        return cls(name=user.name, admin=user.admin, signed_in=True, service=user.service)

    @property
    def limited_to(self) -> str | None:
        """Whose tags this person may change. None is everyone's."""
        return None if self.admin else self.name


class HeldUp(Strict):
    """A request that may have waited in a browser."""

    when: float | None = Field(
        None, gt=0, description="When it was made, by `now` in GET /status. The latest stands."
    )
    user: Id | None = Field(None, description="Refuse it if anyone else is signed in.")

    def require_sender(self, person: Person) -> None:
        if self.user not in (None, person.name or ""):
            raise HTTPException(409, "That is another user's.")


class Cutoff(Strict):
    """Which of a search's images count as its matches."""

    min_relevance: float | None = Field(None, ge=0, le=1)
    marked: bool = Field(False, description="Only the yes marks.")

    @property
    def cut(self) -> Cut:
        return None if self.marked else "own" if self.min_relevance is None else self.min_relevance


class SidecarExport(Cutoff):
    name: Id


class Filters(Strict):
    folder: str | None = Field(None, description="One of those in GET /folders.")
    since: str | None = Field(None, description="A date, such as 2024 or 2024-05-31.")
    until: str | None = None
    tag: str | None = Field(None, description="Only this tag's matches.")
    says: Text | None = Field(None, description="Words that the description must hold.")
    without: Text | None = Field(None, description="Words for what must not show.")
    rating: int | None = Field(None, ge=0, le=5)
    camera: Text | None = None
    place: Text | None = Field(None, description="A town, a region or a country.")
    orientation: Literal["landscape", "portrait", "square"] | None = None
    min_size: int | None = Field(None, ge=0, description="Pixels on the longer side.")
    kind: Literal["photo", "video"] | None = None
    fold: Literal["copies", "bursts"] | None = None
    varied: bool | None = Field(None, description="The first hits cover the things that fit.")
    taught: bool | None = Field(None, description="Whether earlier marks for the same query count.")


class Window(Filters):
    """Which of a search's hits to return."""

    k: int = Field(60, ge=0, le=MOST_HITS)
    offset: int = Field(0, ge=0, le=MOST_HITS)
    min_relevance: float | None = Field(None, ge=0, le=1)


class NewSearch(Window):
    text: Text | None = None
    like: Examples = Field([], description="Ids, parts, or vectors from POST /examples.")
    unlike: Examples = []
    among: Ids | None = None
    where: dict[str, Any] | list[dict[str, Any]] | None = Field(
        None, description='Fields, each with a value, a list or a range: {"price": {"lte": 50}}.'
    )
    method: Literal["auto", "svm", "cpsl-i", "cpsl-ii"] = "auto"
    record: bool = True
    literal: bool | Annotated[list[Text], Field(max_length=100)] = Field(
        False, description="The words go to the encoder as they are: all, or these pieces of them."
    )
    today: date | None = Field(None, description="The asker's day. By default, the server's.")
    marks_from: Id | None = Field(None, description="A search whose marks count here too.")


class NewMarks(Window, HeldUp):
    yes: Ids = []
    no: Ids = []
    clear: Ids = []
    boxes: dict[Id, Box] = Field({}, description="Where a yes points. A plain yes has no box.")
    ranks: dict[Id, Annotated[int, Field(ge=1, le=10**9)]] | None = Field(
        None, description="Where each image was shown, from 1."
    )
    only_if: dict[Id, Verdict] = Field(
        {}, description="Leave an image alone unless this mark stands on it, as for an undo."
    )


class Image(BaseModel):
    id: str
    path: Shown | None = None
    paths: list[Shown] = []
    width: int | None = None
    height: int | None = None
    taken: float | None = None
    score: float | None = None
    relevance: float | None = None
    box: Box | None = Field(
        default=None, description="Where it matched: left, top, right and bottom, from 0 to 1."
    )
    time: float | None = Field(default=None, description="The second at which a video matched.")
    video: bool = False
    description: Description | None = None
    writing: str | None = Field(default=None, description="The lines that were read in it.")
    #: Whether it was marked yes, or given as an example.
    marked: bool = False
    marked_by: str | None = None
    label: str | None = Field(default=None, description="Its class, in a labelling.")
    folded: list[str] = Field(default=[], description="The ids of the hits folded into it.")
    fields: dict[str, str | bool | int | float | list[str]] = {}
    unknown: bool = Field(default=False, description="In a reranked list: it is not here yet.")

    @classmethod
    def of(cls, image: Hit | ImageInfo) -> Self:
        paths = list(map(str, image.paths))
        files = {
            "path": next(iter(paths), None),
            "paths": paths,
            "video": any(map(is_video, paths)),
        }
        folded = [hit.id for hit in getattr(image, "folded", ())]
        more = {"folded": folded, "fields": plain(image.fields)}
        return cls.model_validate(vars(image) | files | more)


class SearchSummary(BaseModel):
    search: str
    user: str | None
    time: float
    text: str | None
    like: list[str | list[float]]
    unlike: list[str | list[float]]
    yes: list[str]
    no: list[str]
    without: str | None = None
    literal: bool | list[str] = False
    filters: dict[str, Any] = Field({}, description="Those that it was begun or saved with.")
    boxes: dict[str, Box] = Field({}, description="Where yes marks point.")
    markers: dict[str, int] = Field({}, description="How many marks each user gave.")
    disputed: dict[str, dict[str, bool]] = Field(
        {}, description="What each user says of an image on which they disagree. The last counts."
    )


class Remaining(BaseModel):
    """How many wanted images are not yet marked, with a 90% interval."""

    expected: float
    low: int
    high: int
    is_vague: bool = Field(description="The interval is too wide to help. Only `low` is sure.")


class TagName(BaseModel):
    name: str
    search: str
    filters: dict[str, Any] = Field(description="Those that it was saved with.")


class Piece(BaseModel):
    kind: Literal["without", "writing", "place", "date", "folder"]
    label: str = Field(description="How it was read.")
    rest: str = Field(description="The words without it.")
    typed: str = Field(description="As it was typed. In `literal`, this turns it back into words.")


class FilteredOut(BaseModel):
    """The filters of a search that has no match."""

    filters: list[str] = Field(description="Each in a few words, whether typed or given.")
    matches: int = Field(description="How many images would match without them.")
    text: str | None = Field(description="The words without those that were typed.")


class SearchPage(SearchSummary):
    model: int | None
    recorded: bool = Field(description="If false, the search and its marks are not in the log.")
    hits: list[Image]
    #: The next five are null or empty where k is 0, since nothing is ranked.
    remaining: Remaining | None = None
    nothing_fits: bool | None = None
    filtered_out: FilteredOut | None = None
    borderline: list[Image] = Field(
        default=[], description="Images on either side of the cut-off, if that is in doubt."
    )
    taught: str | None = Field(default=None, description="Whose earlier marks it used, in words.")
    taught_by: dict[str, int] = Field(default={}, description="How many of those each user gave.")
    tags: list[str] = Field(default=[], description="The tag whose search this is, if any.")
    tag: TagName | None = Field(
        default=None, description="The tag that it is, or whose name it asks for."
    )
    teaches: str | None = Field(
        default=None, description="The tag that its words name, and marks teach."
    )
    pieces: list[Piece] = Field(default=[], description="The dates, places and such in its words.")
    proposed: int = Field(
        default=0, description="Marks by models, which count once they are accepted."
    )
    unknown: list[str] = Field(default=[], description="The ids in `among` that are not here.")
    cut_off: float = Field(description="How likely an unmarked match must be.")
    of_others: dict[str, str] = Field(
        default={},
        description="Who marked each image that only others have. You cannot clear those.",
    )


class MarkedPage(SearchPage):
    before: dict[str, Verdict] = Field({}, description="With `user`: what they had said before.")


class Matches(BaseModel):
    count: int
    marked: int = Field(description="How many of them are marked yes, or are examples.")
    yes: int = Field(description="How many of them are marked yes.")
    hits: list[Image]


class Activity(BaseModel):
    """What the server is doing in the background."""

    stage: str | None = None
    done: int = 0
    total: int = 0
    #: The outcome of the last run, in words.
    message: Shown = ""
