"""The values that a caller stores with an image, and the conditions that filter by them."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any, Literal, NamedTuple

import numpy as np

from likewise.common import limits
from likewise.errors import LikewiseError

Scalar = str | bool | int | float
Fields = dict[str, Scalar | date | list[str]]
RANGES = "lt", "lte", "gt", "gte"
#: Past this, two whole numbers may have one float, and would be taken for each other.
LARGEST = 2**53
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


class Condition(NamedTuple):
    name: str
    #: "in", or one of `RANGES`, which has one value.
    test: str
    #: A date is its ISO text.
    values: tuple[Scalar, ...]

    def __str__(self) -> str:
        sign = {"in": "is", "lt": "<", "lte": "≤", "gt": ">", "gte": "≥"}[self.test]
        values = " or ".join(map(str, self.values[:5])) + " …" * (len(self.values) > 5)
        return f"{self.name} {sign} {values or 'one of none'}"


class Key(NamedTuple):
    """A value as it is compared. Values of different kinds are never equal."""

    kind: Literal["text", "flag", "number", "date"]
    #: Of a date, its first microsecond since 1970.
    value: Any
    #: How many further microseconds a date lasts.
    span: int = 0


def key_of(value: Scalar) -> Key:
    """Text in ISO form is a date, since JSON has no other way to give one. It is UTC by default."""
    if not isinstance(value, str):
        return Key("flag" if isinstance(value, bool) else "number", float(value))
    if match := _ISO_DATE.fullmatch(value):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(value)
            start = (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _TICK
            return Key("date", start, 0 if match[1] else timedelta(days=1) // _TICK - 1)
    return Key("text", value)


def checked_fields(given: object) -> Fields:
    """A field whose value is None is left out."""
    if not isinstance(given, Mapping):
        raise LikewiseError(f"Fields map names to values. A {type(given).__name__} does not.")
    limits.at_most(len(given), limits.FIELDS, "fields")
    fields: Fields = {}
    for name, value in given.items():
        name = _checked_name(name)
        if _is_several(value):
            fields[name] = [_text(name, one) for one in _several(value, limits.KEYWORDS, name)]
        elif value is not None:
            fields[name] = _checked_value(name, value)
    limits.at_most(len(pack(fields)), limits.FIELDS_BYTES, "bytes in an image's fields")
    return fields


def pack(fields: Fields) -> str:
    return json.dumps(fields, default=lambda day: {"date": day.isoformat()})


def unpack(text: str | None) -> Fields:
    fields: dict[str, Any] = json.loads(text) if text else {}
    for name, value in fields.items():
        if isinstance(value, dict):
            kind = datetime if "T" in value["date"] else date
            fields[name] = kind.fromisoformat(value["date"])
    return fields


def plain(fields: Fields) -> dict[str, Scalar | list[str]]:
    """The fields with each date as text, so that JSON can hold them."""
    return {name: its.isoformat() if isinstance(its, date) else its for name, its in fields.items()}


def conditions_of(where: object) -> tuple[Condition, ...]:
    """`where` maps names to a value, a list of values or a range. A list of such must all hold."""
    each: Any = where if isinstance(where, list | tuple) else [] if where is None else [where]
    if not all(isinstance(one, Mapping) for one in each):
        raise LikewiseError('`where` maps fields to values, as in {"price": {"lte": 50}}.')
    limits.at_most(sum(map(len, each)), limits.FIELDS, "conditions on fields")
    return tuple(
        condition
        for one in each
        for name, wanted in one.items()
        for condition in _conditions(_checked_name(name), wanted)
    )


def as_where(conditions: Iterable[Condition]) -> list[dict[str, object]]:
    """The inverse of `conditions_of`."""
    return [
        {name: list(values) if test == "in" else {test: values[0]}}
        for name, test, values in conditions
    ]


def _conditions(name: str, wanted: object) -> Iterator[Condition]:
    def scalar(given: object) -> Scalar:
        value = _checked_value(name, given)
        return value.isoformat() if isinstance(value, date) else value

    if not isinstance(wanted, Mapping):
        values = _several(wanted, limits.ONE_OF, name) if _is_several(wanted) else [wanted]
        yield Condition(name, "in", tuple(map(scalar, values)))
        return
    if not wanted or not all(test in RANGES for test in wanted):
        raise LikewiseError(
            f"A range of {name!r} has some of {', '.join(RANGES)}, not {[*wanted]}."
        )
    for test, bound in wanted.items():
        if key_of(bound := scalar(bound)).kind not in ("number", "date"):
            raise LikewiseError(
                f"A range of {name!r} ends at a number, or a date such as 2024-05-31. "
                f"{bound!r} is neither."
            )
        yield Condition(name, test, (bound,))


def _checked_name(name: object) -> str:
    if not (name := limits.checked_text(name, "field's name", limits.TAG_CHARACTERS)):
        raise LikewiseError("A field needs a name.")
    return name


def _is_several(value: object) -> bool:
    return isinstance(value, list | tuple | set | frozenset) or np.ndim(value) > 0  # type: ignore[arg-type]


def _several(values: Any, limit: int, name: str) -> list[Any]:
    limits.at_most(len(values), limit, f"values of {name!r}")
    return sorted(values, key=repr) if isinstance(values, set | frozenset) else list(values)


def _text(name: str, value: object) -> str:
    return limits.checked_text(value, f"value of {name!r}", limits.DESCRIPTION_CHARACTERS)


def _checked_value(name: str, value: object) -> Scalar | date:
    if isinstance(value, np.generic):
        value = (value.astype("M8[us]") if value.dtype == "M8[ns]" else value).item()
    if isinstance(value, str):
        return _text(name, value)
    if isinstance(value, int) and abs(value) > LARGEST:
        raise LikewiseError(f"The number in {name!r} is too long to compare. Give it as text.")
    if isinstance(value, float | Decimal) and math.isfinite(value):
        return float(value)
    if isinstance(value, int) or (isinstance(value, date) and value == value):  # pandas' NaT is not
        return value
    what = value if value is None or isinstance(value, float | date) else type(value).__name__
    raise LikewiseError(
        f"The field {name!r} must be text, a number, true or false, a date or a list of text, "
        f"not {what}."
    )
