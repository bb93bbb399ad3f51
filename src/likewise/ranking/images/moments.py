"""Map the rows of a video's frames to that video, and pick its best-scoring frame."""

from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints


class Moments(NamedTuple):
    #: In rising order.
    rows: Ints
    #: For each, the row of its video's image.
    leads: Ints
    times: Floats

    def spread(self, mask: Bools) -> Bools:
        """Copy each video's value in the mask to the rows of its moments."""
        if len(self.rows):
            mask = mask.copy()
            mask[self.rows] = mask[self.leads]
        return mask

    def with_moments(self, rows: Ints) -> Ints:
        """These rows and those of their moments, in rising order."""
        return np.union1d(rows, self.rows[np.isin(self.leads, rows)])

    def lead(self, rows: Ints) -> Ints:
        """The row of each one's image. A still's is its own."""
        (found, places), leads = self._find(rows), rows.copy()
        leads[found] = self.leads[places]
        return leads

    def seconds(self, rows: Ints) -> dict[int, float]:
        found, places = self._find(rows)
        return dict(zip(rows[found].tolist(), self.times[places].round(3).tolist(), strict=True))

    def outshone(self, rows: Ints, scores: Floats) -> Bools:
        """Which of the rows have a better one of the same video among them."""
        found, places = self._find(rows)
        order = np.argsort(-scores[found], kind="stable")
        best = order[np.unique(self.leads[places][order], return_index=True)[1]]
        found[np.flatnonzero(found)[best]] = False
        return found

    def _find(self, rows: Ints) -> tuple[Bools, Ints]:
        found = np.isin(rows, self.rows)
        return found, np.searchsorted(self.rows, rows[found])
