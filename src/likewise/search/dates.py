"""Parse the dates that callers give as options, such as 2024 or 2024-05-31."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, time
from numbers import Integral

from likewise.errors import LikewiseError

Moment = date | str | float | None


def seconds(moment: Moment, *, end: bool = False) -> float | None:
    """Since 1970, at the start of a year, a month or a day, or else at its `end`.

    A time without a zone is read as UTC, as a camera's clock is.
    """
    try:
        return None if moment is None else _seconds(moment, end)
    except (TypeError, ValueError, OverflowError, OSError) as error:
        raise LikewiseError(
            f"{moment!r} is not a date. Write one as 2024, 2024-05 or 2024-05-31."
        ) from error


def day(given: object) -> str | None:
    try:
        return None if given is None else str(date.fromisoformat(str(given)[:10]))
    except ValueError as error:
        raise LikewiseError(f"{given!r} is not a day. Write one as 2024-05-31.") from error


def _seconds(moment: date | str | float, end: bool) -> float:
    if isinstance(moment, Integral) and 1000 <= int(moment) <= 9999:
        moment = str(moment)
    if isinstance(moment, str) and (match := re.fullmatch(r"(\d{4})(?:-(\d\d?))?", moment.strip())):
        year, month = int(match[1]), int(match[2] or (12 if end else 1))
        moment = date(year, month, monthrange(year, month)[1] if end else 1)
    if isinstance(moment, str):
        moment = (date if len(moment) <= 10 else datetime).fromisoformat(moment)
    if isinstance(moment, date) and not isinstance(moment, datetime):
        return datetime.combine(moment, time(), UTC).timestamp() + end * 86_400
    if isinstance(moment, datetime):
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return float(int(moment))
