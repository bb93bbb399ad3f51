"""Dates as cameras and programs write them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_DATE = re.compile(
    r"(\d{4})(?:[-:/. ]?(\d\d?)(?:[-:/. ]?(\d\d?)"
    r"(?:[ T:]+(\d\d?)[:.-]? ?(\d\d?)(?:[:.-]? ?(\d\d?))?)?)?)?"
)


def seconds(texts: Iterable[str]) -> Iterator[float]:
    """The clock is read as UTC, whatever its zone, so a photo's day is the same for everyone."""
    for text in texts:
        with suppress(ValueError, OverflowError):
            if match := _DATE.match(text := text.strip("\0 ")):
                year, month, day = (int(number or 1) for number in match.groups()[:3])
                hour, minute, second = (int(number or 0) for number in match.groups()[3:])
                clock = datetime(year, month, day, hour, minute, second)
            else:
                clock = parsedate_to_datetime(text).replace(tzinfo=None)
            # Clocks that were never set start from these.
            if clock.year > 1800 and clock not in (datetime(1904, 1, 1), datetime(1970, 1, 1)):
                yield clock.replace(tzinfo=UTC).timestamp()
