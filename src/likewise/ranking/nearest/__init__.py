"""Nearest rows by inner product. An index proposes candidates, and the ranker scores them."""

from likewise.ranking.nearest.base import Index, keys
from likewise.ranking.nearest.exact import ExactIndex
from likewise.ranking.nearest.fast_scan import FastScanIndex
from likewise.ranking.nearest.of_parts import PartIndex
from likewise.ranking.nearest.trailing import TrailingIndex

__all__ = ["ExactIndex", "FastScanIndex", "Index", "PartIndex", "TrailingIndex", "keys"]
