"""Check one line of a log, and make a search of it."""

import time
from collections import Counter
from typing import Annotated, Any, NamedTuple

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    PlainValidator,
    StrictBool,
    ValidationError,
)

from likewise.common import limits
from likewise.common.arguments import checked_vectors
from likewise.errors import LikewiseError
from likewise.exchange.log.fits import FitLine
from likewise.exchange.log.formats import GUESSES
from likewise.records.audits import OF_SEARCH, STRATA, LoggedAudit
from likewise.records.log import USUAL_CUT, Example, LoggedSearch, Mark, Substitute, TagInfo
from likewise.records.results import Box, checked_box
from likewise.store.log.tags import checked_name


def _as_text(value: object, what: str, limit: int = limits.NAME_CHARACTERS) -> str:
    return limits.checked_text(str(value) if type(value) is int else value, what, limit)


def _text(what: str, limit: int = limits.NAME_CHARACTERS) -> PlainValidator:
    return PlainValidator(lambda value: _as_text(value, what, limit))


def _image(value: object) -> str:
    """An id, or a path, which may be longer than an id and need not be valid Unicode."""
    return value if isinstance(value, str) else _as_text(value, "image")


def _example(value: object) -> Example:
    if not isinstance(value, dict):
        return _image(value)
    encoder = limits.checked_text(value.get("encoder"), "example's encoder", limits.TEXT_CHARACTERS)
    vector = checked_vectors([value.get("vector")], None)[0].tolist()
    example = {"encoder": encoder, "vector": vector}
    if "path" in value:
        example["path"] = limits.checked_text(value["path"], "example's path", 2**15)
    if "box" in value:
        example["image"] = _as_text(value.get("image"), "example's image")
        example["box"] = list(checked_box(value["box"]))
    return example


_QUERY = "id", "user", "time", "text", "like", "unlike", "options", "model", "tag"
_SEVERAL = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
_TRIMMED = AfterValidator(lambda text: text.strip() or None)
Image = Annotated[str, PlainValidator(_image)]
Images = Annotated[list[Image], _SEVERAL]
OneExample = Annotated[Example, PlainValidator(_example)]
Examples = Annotated[list[OneExample], _SEVERAL, Field(max_length=limits.EXAMPLES)]
Id = Annotated[str, _text("search's id")]
User = Annotated[str | None, _text("user"), _TRIMMED]
TagName = Annotated[str, PlainValidator(checked_name)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Time = Annotated[float, Field(ge=0, le=4e9, allow_inf_nan=False)]


class _Mark(BaseModel):
    image: Image
    wanted: StrictBool | None = None
    round: Count = 1
    user: User | None = None
    time: Time = 0
    rank: Count | None = None
    box: Annotated[Box, PlainValidator(checked_box)] | None = None
    search: Id | None = None


class _Tag(BaseModel):
    name: TagName
    former: list[TagName] = []
    heard: Time = Field(default_factory=time.time)
    time: Time = 0
    cut: Annotated[float, Field(ge=0, le=1)] = USUAL_CUT
    deleted: Time | None = None
    unreviewed: list[Image] | None = []
    labelling: Id | None = None
    merged: Id | None = None


class _Audit(BaseModel):
    id: Id
    user: User | None = None
    time: Time
    strata: list[tuple[str, Count, Count]]
    draws: Annotated[list[tuple[Image, str, Id | None]], Field(max_length=limits.AUDITED)]
    options: dict[str, object]
    basis: dict[str, str]
    size: Count | None = None
    question: Annotated[str, _text("question", 3 * limits.TEXT_CHARACTERS)] = ""
    examples: Annotated[list[Image], Field(max_length=limits.EXAMPLES)] = []
    classes: dict[Id, TagName] = {}
    looks: list[Count] = []
    #: A log of format 5 has one answer for each image.
    answers: (
        list[tuple[Image, StrictBool | Id | None, User | None, Time, StrictBool | None]]
        | dict[str, tuple[StrictBool | Id, User | None, Time]]
    )

    def checked(self, search: str) -> LoggedAudit:
        said, given = {image: its or True for image, _, its in self.draws}, self.answers
        if isinstance(given, dict):
            given = [(image, *its, its[0] == said.get(image)) for image, its in given.items()]
        size = min(self.size or len(said), len(said))
        audit = LoggedAudit.of(dict(self, search=search, size=size, answers=given))
        sizes = Counter({stratum.name: stratum.size for stratum in audit.strata})
        if tuple(sizes) not in STRATA or not Counter(d.stratum for d in audit.draws) <= sizes:
            raise LikewiseError(f"The draws of the audit {self.id!r} do not fit its strata.")
        drawn, kind = {d.image for d in audit.sample}, bool if tuple(sizes) == OF_SEARCH else str
        if not all(a.image in drawn and isinstance(a.value, kind | None) for a in audit.answers):
            raise LikewiseError(f"The answers of the audit {self.id!r} do not fit its draws.")
        return audit


class _Substitute(BaseModel):
    example: OneExample
    images: list[Image] = []
    kept: Annotated[dict[str, Any], AfterValidator(_example)] | None = None


class _Line(BaseModel):
    id: Id
    user: User = None
    time: Time = Field(default_factory=time.time)
    text: Annotated[str | None, _text("text", limits.TEXT_CHARACTERS), _TRIMMED] = None
    like: Examples = []
    unlike: Examples = []
    options: dict[str, object] = {}
    model: Count | None = None
    tag: Id | None = None
    history: list[_Mark] = []
    yes: Images = []
    no: Images = []
    tags: list[_Tag] = []
    audits: list[_Audit] = []
    fit: FitLine | None = None
    folders: dict[str, dict[str, Count]] = {}
    stand_ins: list[_Substitute] = []
    images: dict[Annotated[str, _text("image")], Annotated[str, _text("hash")] | None] = {}


class LogLine(NamedTuple):
    """Its images are named as the file names them."""

    search: LoggedSearch
    #: Whether it gives plain yes and no, without a history.
    is_plain: bool
    hashes: dict[str, str | None]
    #: Each with the images that it has not reviewed.
    tags: list[tuple[TagInfo, list[str] | None]]
    folders: dict[str, dict[str, int]]
    stand_ins: list[tuple[Example, Substitute]]
    audits: list[LoggedAudit]
    fit: FitLine | None

    @property
    def images(self) -> list[str]:
        """Those that are examples, or have been marked or judged."""
        return self.search.images + [one.image for audit in self.audits for one in audit.answers]


def checked_line(given: object) -> LogLine:
    if not isinstance(given, dict):
        raise LikewiseError('A search must be a JSON object, such as {"id": "s1", "yes": ["7"]}.')
    given = {key.strip().lower(): value for key, value in given.items() if value is not None}
    if {"relevance", "marked"} <= given.keys():
        raise LikewiseError(GUESSES)
    if given.get("id", "") == "":
        raise LikewiseError("The search has no id.")
    try:
        line = _Line.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = fault["msg"].replace("Input should", "must").replace("a finite", "a")
        raise LikewiseError(f"{'.'.join(map(str, fault['loc']))}: {cause}.") from error
    if both := set(line.yes) & set(line.no):
        raise LikewiseError(f"The image {min(both)!r} is marked both yes and no.")
    search = LoggedSearch(**{key: getattr(line, key) for key in _QUERY})
    for mark in line.history:
        user = mark.user if "user" in mark.model_fields_set else line.user
        search.history.append(Mark(**dict(mark))._replace(user=user, search=mark.search or line.id))
    if "yes" in given or "no" in given:
        search.history += _edits(
            search, dict.fromkeys(line.yes, True) | dict.fromkeys(line.no, False)
        )
    tags = [
        (TagInfo(search=line.id, **tag.model_dump(exclude={"unreviewed"})), tag.unreviewed)
        for tag in line.tags
    ]
    stand_ins = [(one.example, Substitute(one.images, one.kept)) for one in line.stand_ins]
    audits = [audit.checked(line.id) for audit in line.audits]
    extras = line.folders, stand_ins, audits, line.fit
    return LogLine(search, not line.history, line.images, tags, *extras)


def _edits(search: LoggedSearch, answers: dict[str, bool]) -> list[Mark]:
    """Where someone has edited an export, `yes` and `no` overrule the history."""
    counting = {image: mark.wanted for image, mark in search.marks.items()}
    when, round_ = max([search.time, *(mark.time for mark in search.history)]), search.round + 1
    return [
        Mark(image, wanted, round_, None if wanted is None else search.user, when, search=search.id)
        for image, wanted in (dict.fromkeys(counting) | answers).items()
        if wanted is not counting.get(image)
    ]
