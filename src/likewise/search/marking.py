"""Check the marks that a caller gives, and resolve their images to ids."""

from collections.abc import Iterable, Mapping
from numbers import Real

from likewise.common import limits
from likewise.common.arguments import Name, as_count, as_few
from likewise.errors import LikewiseError
from likewise.records.results import Box, Hit, Part
from likewise.store import Store, names

#: Ids, paths, hits or parts, or just one.
Marked = Name | Hit | Part | Iterable[Name | Hit | Part]


def read_marks(
    store: Store, yes: Marked, no: Marked, clear: Marked
) -> tuple[dict[str, bool | None], dict[str, Box]]:
    """By id: whether each image is wanted, or None to clear its mark; and where a yes points."""
    most = limits.MARKS_PER_SEARCH, "marks in one search"
    sides = {True: as_few(yes, *most), False: as_few(no, *most), None: as_few(clear, *most)}
    limits.at_most(len(sides[True]) + len(sides[False]), *most)
    given = [(item, wanted) for wanted, items in sides.items() for item in items]
    ids = names.require(
        store, (item.image if isinstance(item, Part) else item for item, _ in given)
    )
    verdicts: dict[str, bool | None] = {}
    boxes: dict[str, Box] = {}
    for id_, (item, wanted) in zip(ids, given, strict=True):
        if isinstance(item, Part) and wanted is False:
            raise LikewiseError("A no is about a whole image. Give it without a box.")
        if isinstance(item, Part) and wanted:
            boxes[id_] = item.box
        if verdicts.setdefault(id_, wanted) is not wanted:
            raise LikewiseError(f"The image {id_!r} got two different marks. Give one.")
    return verdicts, boxes


def checked_ranks(ranks: Mapping[str, int]) -> dict[str, int]:
    if not isinstance(ranks, Mapping):
        raise LikewiseError("The ranks must be a mapping of ids to places in a list.")
    return {image: as_count("A rank", rank) for image, rank in ranks.items() if rank is not None}


def checked_time(when: float | None) -> float | None:
    if not (when is None or (isinstance(when, Real) and when > 0)):
        raise LikewiseError(f"The time of a mark is in seconds since 1970, not {when!r}.")
    return when and float(when)
