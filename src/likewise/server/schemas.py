"""What the API takes and gives."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from likewise import Hit, limits
from likewise.records import Description, ImageInfo
from likewise.server.settings import MOST_EXAMPLES, MOST_HITS
from likewise.wording import displayed

Shown = Annotated[str, AfterValidator(displayed)]
Id = Annotated[str, Field(max_length=limits.NAME_CHARACTERS)]
Ids = Annotated[list[Id], Field(max_length=MOST_HITS)]
Vector = Annotated[list[float], Field(max_length=limits.VECTOR_WIDTH)]
Examples = Annotated[list[Id | Vector], Field(max_length=MOST_EXAMPLES)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Person(BaseModel):
    name: str | None
    admin: bool
    signed_in: bool


class Window(Strict):
    """Which of a search's hits to return."""

    k: int = Field(60, ge=0, le=MOST_HITS)
    offset: int = Field(0, ge=0, le=MOST_HITS)
    min_relevance: float | None = Field(None, ge=0, le=1)
    folder: str | None = Field(None, description="One of those in GET /folders.")
    since: str | None = Field(None, description="A date, such as 2024 or 2024-05-31.")
    until: str | None = None


class NewSearch(Window):
    text: str | None = Field(None, max_length=limits.TEXT_CHARACTERS)
    like: Examples = Field([], description="Ids, or vectors from POST /examples.")
    unlike: Examples = []
    method: Literal["auto", "svm", "cpsl-i", "cpsl-ii"] = "auto"
    record: bool = True
    taught: bool = Field(True, description="Use earlier marks for the same query.")


class NewMarks(Window):
    yes: Ids = []
    no: Ids = []
    clear: Ids = []
    ranks: dict[Id, Annotated[int, Field(ge=1, le=10**9)]] | None = Field(
        None, description="Where each image was shown, from 1."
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
    box: tuple[float, float, float, float] | None = Field(
        default=None, description="Where it matched: left, top, right and bottom, from 0 to 1."
    )
    time: float | None = Field(default=None, description="The second at which a video matched.")
    description: Description | None = None

    @classmethod
    def of(cls, image: Hit | ImageInfo) -> Self:
        paths = list(map(str, image.paths))
        return cls.model_validate(
            vars(image) | {"path": paths[0] if paths else None, "paths": paths}
        )


class SearchSummary(BaseModel):
    search: str
    user: str | None
    time: float
    text: str | None
    like: list[str | list[float]]
    unlike: list[str | list[float]]
    yes: list[str]
    no: list[str]


class Remaining(BaseModel):
    """How many wanted images are not yet marked, with a 90% interval."""

    expected: float
    low: int
    high: int


class SearchPage(SearchSummary):
    model: int | None
    recorded: bool = Field(description="If false, the search and its marks are not in the log.")
    hits: list[Image]
    #: These three are null where k is 0, since nothing is ranked.
    remaining: Remaining | None = None
    nothing_fits: bool | None = None
    taught: str | None = Field(None, description="Whose earlier marks it used, in words.")


class Activity(BaseModel):
    """What the server is doing in the background."""

    stage: str | None = None
    done: int = 0
    total: int = 0
    #: The outcome of the last run, in words.
    message: Shown = ""
