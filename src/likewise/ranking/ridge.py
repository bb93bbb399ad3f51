"""Ridge regression against a background: images that nobody has marked count as a weak no."""

import numpy as np

from likewise.arrays import Floats

BACKGROUND_WEIGHT = 70.0  # the whole sample weighs as much as this many marks


class Ridge:
    def __init__(self, background: Floats) -> None:
        self._rows = rows = background * np.float32(np.sqrt(BACKGROUND_WEIGHT / len(background)))
        self._is_wide = rows.shape[1] > len(rows)
        gram = rows @ rows.T if self._is_wide else rows.T @ rows
        self._inverse = np.linalg.inv(gram + np.eye(len(gram), dtype=np.float32))

    def _discount(self, features: Floats) -> Floats:
        """Shrink the directions in which the whole collection varies."""
        if self._is_wide:  # Woodbury's identity
            discounted: Floats = features - features @ self._rows.T @ self._inverse @ self._rows
            return discounted
        return features @ self._inverse

    def shares(self, features: Floats, targets: Floats, weights: Floats) -> Floats:
        """Each row's share of the probe whose products with the features best match the targets."""
        count, width = features.shape
        discounted = self._discount(features)
        if count <= width:
            parts = np.linalg.solve(discounted @ features.T + np.diag(1 / weights), targets)
        else:
            weighted = discounted.T * weights
            probe = np.linalg.solve(weighted @ features + np.eye(width), weighted @ targets)
            parts = weights * (targets - features @ probe)
        shares: Floats = discounted * parts[:, None].astype(np.float32)
        return shares
