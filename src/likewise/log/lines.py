"""Check one line of a log, and make a search of it."""

import time
from numbers import Real
from typing import Any

from likewise import limits
from likewise.catalogue.examples import checked_vectors
from likewise.errors import LikewiseError
from likewise.store.searches import Example, LoggedSearch, Mark

LAST_TIME = 4e9
LARGEST = 2**31 - 1


def to_search(line: Any) -> tuple[LoggedSearch, dict[str, str | None]]:
    """The search, with images named as the line names them, and the hashes that it gives."""
    if not isinstance(line, dict):
        raise LikewiseError('A search must be a JSON object, such as {"id": "s1", "yes": ["7"]}.')
    line = {key.strip().lower(): value for key, value in line.items() if value is not None}
    if line.get("id", "") == "":
        raise LikewiseError("The search has no id.")
    user = _optional(line, "user")
    search = LoggedSearch(
        id=_text(line["id"], "search's id"),
        user=user,
        time=_number(line.get("time", time.time()), "time", LAST_TIME),
        text=_optional(line, "text", limits.TEXT_CHARACTERS),
        like=_examples(line, "like"),
        unlike=_examples(line, "unlike"),
        options=_typed(line.get("options", {}), dict, "options"),
        model=int(_number(line["model"], "model")) if "model" in line else None,
        history=[_mark(mark) for mark in _typed(line.get("history", []), list, "history")],
    )
    yes, no = ([_name(image) for image in _list(line, key)] for key in ("yes", "no"))
    limits.at_most(len(search.history) + len(yes + no), 2 * limits.MARKS_PER_SEARCH, "marks")
    if both := set(yes) & set(no):
        raise LikewiseError(f"The image {min(both)!r} is marked both yes and no.")
    # Where someone has edited an export, `yes` and `no` overrule the history.
    verdicts: dict[str, bool | None] = {}
    if "yes" in line or "no" in line:
        verdicts = dict.fromkeys(search.marks) | dict.fromkeys(yes, True) | dict.fromkeys(no, False)
    search.add_round(verdicts, user, {}, search.time)
    hashes = _typed(line.get("images", {}), dict, "images")
    return search, {_text(i, "image"): h and _text(h, "hash") for i, h in hashes.items()}


def _mark(mark: Any) -> Mark:
    mark = _typed(mark, dict, "history's marks")
    wanted, rank = mark.get("wanted"), mark.get("rank")
    return Mark(
        _name(mark.get("image")),
        None if wanted is None else _typed(wanted, bool, "mark"),
        int(_number(mark.get("round", 1), "round")),
        _optional(mark, "user"),
        _number(mark.get("time", 0), "time", LAST_TIME),
        None if rank is None else int(_number(rank, "rank")),
    )


def _examples(line: dict[str, Any], key: str) -> list[Example]:
    limits.at_most(len(items := _list(line, key)), limits.EXAMPLES, "examples")
    return [
        {
            "encoder": _text(item.get("encoder"), "example's encoder"),
            "vector": checked_vectors([item.get("vector")], None)[0].tolist(),
        }
        if isinstance(item, dict)
        else _name(item)
        for item in items
    ]


def _list(line: dict[str, Any], key: str) -> list[Any]:
    value = line.get(key, [])
    return value if isinstance(value, list) else [value]


def _name(value: Any) -> str:
    """An id, or a path, which may be longer than an id and need not be valid Unicode."""
    return value if isinstance(value, str) else _text(value, "image")


def _text(value: Any, what: str, limit: int = limits.NAME_CHARACTERS) -> str:
    return limits.checked_text(str(value) if type(value) is int else value, what, limit)


def _optional(line: dict[str, Any], key: str, limit: int = limits.NAME_CHARACTERS) -> str | None:
    return None if line.get(key) is None else _text(line[key], key, limit).strip() or None


def _number(value: Any, what: str, largest: float = LARGEST) -> float:
    if not isinstance(value, Real) or not 0 <= value <= largest:  # type: ignore[operator]
        raise LikewiseError(f"The {what} must be a number from 0 to {largest:,.0f}, not {value!r}.")
    return float(value)


def _typed(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        raise LikewiseError(f"The {what} must be a {kind.__name__}, not {type(value).__name__}.")
    return value
