"""What a file's name says: when it was taken, and which shot it is a version of."""

import re
import time
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from unicodedata import normalize

_CLOCK = (
    r"(?:(?:[-_ T.]|\s\w{1,3}\s)?(?P<hour>\d\d|\d(?=\D))[-_.:h]?(?P<minute>\d\d)[-_.:m]?"
    r"(?P<second>\d\d)\d{0,3}(?:\s?(?P<half>[AP])M)?)?(?!\d)"
)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DATES = (
    re.compile(rf"(?<!\d){_YEAR}(?P<mark>[-_.]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d){_CLOCK}"),
    # With the day first, as with dots and in Telegram's exports. Otherwise the month may be first.
    re.compile(rf"(?<!\d)(?P<day>\d\d)\.(?P<month>\d\d)\.{_YEAR}{_CLOCK}"),
    re.compile(rf"@(?P<day>\d\d)-(?P<month>\d\d)-{_YEAR}{_CLOCK}"),
)
#: Facebook and WeChat count milliseconds since 1970.
_MILLISECONDS = re.compile(r"(?:FB_IMG_|FB_VID_|mmexport|wx_camera_|IMG_)?(1[3-9]\d{8})\d{3}\.")
_HASH = re.compile(r"(?<![a-z\d])(?=\d*[a-f])[\da-f]{16,}|[\da-f]{8}(-[\da-f]{4}){3}", re.I)

#: How Google Photos ends the name of an edit, in its languages.
EDITED = (
    "edited", "effects", "smile", "mix", "bearbeitet", "bewerkt", "modifié", "modificato",
    "editado", "editada", "ha editado", "editat", "edytowane", "redigerad", "redigeret",
    "redigert", "muokattu", "upraveno", "upravené", "szerkesztve", "szerkesztett", "düzenlendi",
    "измененный", "изменено", "змінено", "編集済み", "已修改", "已編輯", "수정됨",
)  # fmt: skip
#: What Pixel phones, iCloud's exporters, Apple Photos and Lightroom add to a shot's name.
_ENDINGS = re.compile(
    r"(\.(raw-\d+|ts-\d+-\d+|mp|cover|original|night|portrait|pano|long_exposure-\d+)|~\d+|_hevc"
    rf"|(?<=-[\da-f]{{12}})_3|-enhanced(-nr|-sr)?|-edit|-({'|'.join(EDITED)}))+$"
)


def date(name: str) -> float | None:
    """In seconds since 1970, with the clock read as UTC."""
    if found := _MILLISECONDS.match(name):
        return clock(int(found[1])) if int(found[1]) < time.time() else None
    plain = _HASH.sub("", name)
    for found in (found for pattern in _DATES for found in pattern.finditer(plain)):
        with suppress(ValueError):
            day = datetime(int(found["year"]), int(found["month"]), int(found["day"]), tzinfo=UTC)
            if day.timestamp() < time.time() + 86_400:
                return _with_time_of_day(day, found).timestamp()
    return None


def clock(moment: float, zone: tzinfo | None = None) -> float:
    """What a clock in the zone, or else on this machine, showed at a moment, read as UTC."""
    with suppress(OSError, OverflowError, ValueError):
        return datetime.fromtimestamp(moment, zone).replace(tzinfo=UTC).timestamp()
    return moment


def _with_time_of_day(day: datetime, found: re.Match[str]) -> datetime:
    hour, minute, second = (int(found[unit] or 0) for unit in ("hour", "minute", "second"))
    hour = hour % 12 + 12 * (found["half"] == "P") if found["half"] else hour
    with suppress(ValueError):  # it may be a serial number
        return day.replace(hour=hour, minute=minute, second=second)
    return day


def shot(name: str) -> str:
    """A key that is equal for a RAW file and its JPEG, and for a Live Photo's still and clip."""
    stem = normalize("NFC", name).lower().rpartition(".")[0]
    return re.sub(r"^img_[eo](?=\d)", "img_", _ENDINGS.sub("", stem))
