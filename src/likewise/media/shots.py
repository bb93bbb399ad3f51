"""Whether two files come from one press of the shutter, by what they say of themselves."""

from pathlib import Path

from likewise.media import names
from likewise.media.formats import is_raw
from likewise.records.results import Description

#: Two pictures whose cameras' clocks differ, but by less than this, are two shots.
SHOTS_SECONDS = 600
#: One camera's shots are a burst if they follow each other within so many seconds.
BURST_SECONDS = 2
#: A camera may stamp a RAW file and its JPEG so far apart, and a Live Photo's clip and its still.
PAIR_SECONDS, LIVE_SECONDS = 2, 15
#: A clip's time may be in UTC. Time zones are whole quarters of an hour, up to so many.
QUARTER, QUARTERS = 900, 56


def seconds_apart(first: Description, second: Description) -> float | None:
    """By the cameras' clocks. Editors may drop the fraction, so it counts only if both have one."""
    if first.taken is None or second.taken is None:
        return None
    if first.fraction is None or second.fraction is None:
        return abs(first.taken - second.taken)
    return abs(first.taken - second.taken + (first.fraction - second.fraction))


def are_two_shots(first: Description, second: Description) -> bool:
    # Some programs round the fraction to hundredths.
    return 0.01 < (seconds_apart(first, second) or 0) < SHOTS_SECONDS


def is_raw_pair(first: tuple[Path, Description], second: tuple[Path, Description]) -> bool | None:
    """Whether one is a RAW file and the other its JPEG. None if only their looks can confirm it."""
    (path, ours), (other, theirs) = first, second
    if is_raw(path.name) == is_raw(other.name) or _cameras_differ(ours, theirs):
        return False
    shots, apart = {names.shot(path.name), names.shot(other.name)}, seconds_apart(ours, theirs)
    if len(shots) == 1:
        return None if apart is None else apart <= PAIR_SECONDS
    # Names that differ only in their numbers are frames of one burst.
    is_numbered = len({"".join(filter(str.isalpha, shot)) for shot in shots}) == 1
    is_exact = None not in (ours.fraction, theirs.fraction)
    return None if apart == 0 and (is_exact or not is_numbered) else False


def is_live_pair(still: Description, clip: Description) -> bool | None:
    """Whether a still and a clip of one name are a Live Photo. None if only looks can tell."""
    if still.identifier and clip.identifier:
        return still.identifier == clip.identifier
    if _cameras_differ(still, clip):
        return False
    if (apart := seconds_apart(still, clip)) is None or apart <= LIVE_SECONDS:
        return apart is not None or None
    quarters = round(apart / QUARTER)
    return quarters <= QUARTERS and abs(apart - quarters * QUARTER) <= LIVE_SECONDS


def _cameras_differ(first: Description, second: Description) -> bool:
    """One file may name the maker, or the lens, where the other does not."""
    ours, theirs = ({*(one.camera or "").casefold().split()} for one in (first, second))
    return not (ours <= theirs or theirs <= ours)
