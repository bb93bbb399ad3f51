"""The JSON that Google Takeout puts beside each photo."""

import json
from datetime import UTC, datetime, timedelta

from likewise.media.describing.fields import Fields

_TAKEOUT_KEYS = {"photoTakenTime", "creationTime", "googlePhotosOrigin", "title"}
#: Windows cannot convert a time before it, such as a scan's.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def read(data: bytes) -> Fields:
    """Its title is only the file's name. Its time is in UTC, so the camera's clock comes first."""
    given = json.loads(data)
    if not isinstance(given, dict) or _TAKEOUT_KEYS.isdisjoint(given):
        return Fields()  # another program's file
    seconds = given.get("photoTakenTime", {}).get("timestamp")
    places = (given.get(key) or {} for key in ("geoData", "geoDataExif"))
    positions = (
        [float(one.get(side) or 0) for side in ("latitude", "longitude")] for one in places
    )
    return Fields(
        position=next(filter(any, positions), []),
        caption=[str(given.get("description") or "")],
        people=[str(person["name"]) for person in given.get("people") or ()],
        created=[(_EPOCH + timedelta(seconds=int(seconds))).isoformat()] if seconds else [],
    )


def is_trashed(data: bytes) -> bool:
    given = json.loads(data)
    return isinstance(given, dict) and given.get("trashed") is True
