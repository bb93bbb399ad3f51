"""What a user should know of a folder before it is indexed."""

import logging
from collections.abc import Iterable

from likewise.common.messages import counted
from likewise.indexing.excluding import as_stored
from likewise.indexing.folders import Changes
from likewise.store.library.files import as_prefix

KINDS_NAMED = 12

logger = logging.getLogger(__name__)


def announce(changes: Changes, folders: Iterable[str], exclude: Iterable[str]) -> None:
    listing = changes.listing
    for pattern in exclude:
        if as_stored(pattern) not in listing.patterns_used:
            logger.warning("Nothing matches %r, so that excludes nothing.", pattern)
    if left := len(listing.videos_left):
        logger.warning(
            "Left out %s. Install likewise[video] to index videos.", counted(left, "video")
        )
    if listing.trashed:
        logger.info("Left out %s from Google Photos' trash.", counted(listing.trashed, "file"))
    if others := listing.others.most_common(KINDS_NAMED):
        kinds = (f"{count:,} {f'.{end}' if end else 'without a suffix'}" for end, count in others)
        logger.info("Passed over files of other kinds: %s.", ", ".join(kinds))
    for folder in folders:
        if _any_in(folder, changes.gone) and not _any_in(folder, listing.files):
            logger.warning("%s is empty or gone. If its disk is away, nothing is lost.", folder)


def _any_in(folder: str, paths: Iterable[str]) -> bool:
    prefix = as_prefix(folder)
    return any(path.startswith(prefix) for path in paths)
