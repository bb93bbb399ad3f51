"""Check one line of a log, and make a search of it."""

import time
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictBool, ValidationError

from likewise import limits
from likewise.arguments import checked_vectors
from likewise.errors import LikewiseError
from likewise.records import Example, LoggedSearch, Mark, TagInfo, checked_box
from likewise.store.tags import checked_name


def _as_text(value: Any, what: str, limit: int = limits.NAME_CHARACTERS) -> str:
    return limits.checked_text(str(value) if type(value) is int else value, what, limit)


def _text(what: str, limit: int = limits.NAME_CHARACTERS) -> AfterValidator:
    return AfterValidator(lambda value: _as_text(value, what, limit))


def _image(value: Any) -> str:
    """An id, or a path, which may be longer than an id and need not be valid Unicode."""
    return value if isinstance(value, str) else _as_text(value, "image")


def _example(value: Any) -> Example:
    if not isinstance(value, dict):
        return _image(value)
    encoder = limits.checked_text(value.get("encoder"), "example's encoder", limits.TEXT_CHARACTERS)
    example = {
        "encoder": encoder,
        "vector": checked_vectors([value.get("vector")], None)[0].tolist(),
    }
    if "path" in value:
        example["path"] = limits.checked_text(value["path"], "example's path", 2**15)
    if "box" in value:
        example["image"] = _as_text(value.get("image"), "example's image")
        example["box"] = list(checked_box(value["box"]))
    return example


_SEVERAL = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
_TRIMMED = AfterValidator(lambda text: text.strip() or None)
Image = Annotated[Any, AfterValidator(_image)]
Images = Annotated[list[Image], _SEVERAL, Field(max_length=limits.MARKS_PER_SEARCH)]
Examples = Annotated[
    list[Annotated[Any, AfterValidator(_example)]], _SEVERAL, Field(max_length=limits.EXAMPLES)
]
User = Annotated[Any, _text("user"), _TRIMMED]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Time = Annotated[float, Field(ge=0, le=4e9, allow_inf_nan=False)]


class _Mark(BaseModel):
    image: Image
    wanted: StrictBool | None = None
    round: Count = 1
    user: User | None = None
    time: Time = 0
    rank: Count | None = None
    box: Annotated[Any, AfterValidator(checked_box)] | None = None


class _Tag(BaseModel):
    name: Annotated[Any, AfterValidator(checked_name)]
    time: Time = 0


class _Line(BaseModel):
    id: Annotated[Any, _text("search's id")]
    user: User = None
    time: Time = Field(default_factory=time.time)
    text: Annotated[Any, _text("text", limits.TEXT_CHARACTERS), _TRIMMED] = None
    like: Examples = []
    unlike: Examples = []
    options: dict[str, Any] = {}
    model: Count | None = None
    history: Annotated[list[_Mark], Field(max_length=limits.MARKS_PER_SEARCH)] = []
    yes: Images = []
    no: Images = []
    tags: list[_Tag] = []
    images: dict[Annotated[Any, _text("image")], Annotated[Any, _text("hash")] | None] = {}


def to_search(given: Any) -> tuple[LoggedSearch, dict[str, str | None], list[TagInfo]]:
    """The search, with images named as the line names them; the hashes that it gives; its tags."""
    if not isinstance(given, dict):
        raise LikewiseError('A search must be a JSON object, such as {"id": "s1", "yes": ["7"]}.')
    given = {key.strip().lower(): value for key, value in given.items() if value is not None}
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
    query = {
        key: value for key, value in line if key not in ("history", "yes", "no", "images", "tags")
    }
    search = LoggedSearch(**query, history=[Mark(**dict(mark)) for mark in line.history])
    # Where someone has edited an export, `yes` and `no` overrule the history.
    if "yes" in given or "no" in given:
        answers = dict.fromkeys(line.yes, True) | dict.fromkeys(line.no, False)
        search.add_round(dict.fromkeys(search.marks) | answers, line.user, {}, line.time)
    return search, line.images, [TagInfo(tag.name, search.id, tag.time, 0) for tag in line.tags]
