"""Nearest rows by inner product. An index proposes candidates, and the ranker scores them."""

from likewise.retrieval.nearest.base import Index, keys
from likewise.retrieval.nearest.exact import ExactIndex
from likewise.retrieval.nearest.fast_scan import FastScanIndex
from likewise.retrieval.nearest.of_parts import PartIndex
from likewise.retrieval.nearest.trailing import TrailingIndex

__all__ = ["ExactIndex", "FastScanIndex", "Index", "PartIndex", "TrailingIndex", "keys"]
