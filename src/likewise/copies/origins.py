"""Which of some equally good files is the original, and which were mirrored, turned or framed.

Pixels cannot say which way round a picture was first. So a camera's date decides, then a name
from which the others were made, and then the age of the file.
"""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from likewise.common.arrays import unit
from likewise.records.results import Hit

#: Two pictures lie the same way if their sketches correlate by more than this.
SAME_WAY = 0.97

Originality = tuple[bool, bool, float]


def originality(
    files: Mapping[int, Sequence[Hit]],
    related: Mapping[int, set[int]],
    sketches: Mapping[int, bytes],
) -> dict[int, Originality]:
    """For each row, a sort key: the higher, the likelier it has the original's orientation.

    Rows of one orientation share their best key, so that no poor copy wins by its age alone.
    """
    greys = {row: np.frombuffer(sketch, np.uint8).astype("f4") for row, sketch in sketches.items()}
    looks = {row: unit(grey - grey.mean()) for row, grey in greys.items()}
    stems = {row: {hit.paths[0].stem for hit in hits} for row, hits in files.items()}
    own = {}
    for row, its in related.items():
        names = set[str]().union(*(stems[other] for other in its))
        own[row] = max(_originality(hit, names) for hit in files[row])

    def lie_alike(row: int, other: int) -> bool:
        return row == other or bool(
            row in looks and other in looks and looks[row] @ looks[other] > SAME_WAY
        )

    return {
        row: max(own[one] for one in its if lie_alike(row, one)) for row, its in related.items()
    }


def _originality(hit: Hit, stems: set[str]) -> Originality:
    [path], modified = hit.paths, math.inf
    with suppress(OSError):
        modified = path.stat().st_mtime_ns
    is_derived = any(path.stem[: gap.start()] in stems for gap in re.finditer(r"[\W_]", path.stem))
    return hit.description.taken is not None, not is_derived, -modified
