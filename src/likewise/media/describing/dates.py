"""Dates as cameras and programs write them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from likewise.media import names

DAY = 86_400
#: No zone is further from UTC, and a video's name may be some minutes older than its end.
FURTHEST = 14 * 3600 + 600
_DATE = re.compile(
    r"(\d{4})(?:[-:/. ]?(\d\d?)(?:[-:/. ]?(\d\d?)"
    r"(?:[ T:]+(\d\d?)[:.-]? ?(\d\d?)(?:[:.-]? ?(\d\d?))?)?)?)?"
)


class Clocks(NamedTuple):
    """What can tell the local time at a moment in UTC. Each is empty where it is not known."""

    zone: str
    offset: str
    file_name: str
    #: Whether a video's time in UTC is truly that. Many cameras write their local clock there.
    knows_utc: bool

    def local(self, moment: float, cameras: Sequence[float]) -> float:
        """As `seconds` gives it. `cameras` are the file's times that are not in UTC."""
        if moment in cameras or moment % DAY == 0:  # programs call a clock or a bare day UTC, too
            return moment
        same = (time for time in cameras if round(time - moment) % 900 == 0)
        near = (time for time in same if abs(time - moment) < FURTHEST)
        return self._zoned(moment) or next(near, None) or self._named(moment) or names.clock(moment)

    def filmed(self, moment: float) -> float:
        """The local time of a video, from the one that its container calls UTC."""
        named, here = self._named(moment), names.clock(moment) if self.knows_utc else moment
        is_exact = named and named % DAY and named != moment
        return named if named and is_exact else self._zoned(moment) or named or here

    def _zoned(self, moment: float) -> float | None:
        with suppress(LookupError, OSError, ValueError):
            zone = ZoneInfo(self.zone) if self.zone else datetime.strptime(self.offset, "%z").tzinfo
            return names.clock(moment, zone)
        return None

    def _named(self, moment: float) -> float | None:
        """The time in the file's name, or else its day, if that can be the same moment."""
        time = names.date(self.file_name)
        if time is None or self.file_name.startswith("PXL_"):  # a Pixel's name is in UTC
            return None
        length = 0 if time % DAY else DAY
        is_near = -FURTHEST < moment - time < length + FURTHEST
        return moment if 0 <= moment - time < length else time if is_near else None


def is_universal(text: str) -> bool:
    return bool(re.search(r"(\dZ|[-+]00:?00|GMT|UTC)[\0 ]*$", text))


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
