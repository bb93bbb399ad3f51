"""Nearest rows by inner product. An index proposes candidates, and the ranker scores them."""

from likewise.retrieval.base import Index, keys
from likewise.retrieval.exact import ExactIndex
from likewise.retrieval.fast_scan import FastScanIndex
from likewise.retrieval.of_parts import PartIndex
from likewise.retrieval.trailing import TrailingIndex

__all__ = ["ExactIndex", "FastScanIndex", "Index", "PartIndex", "TrailingIndex", "keys"]
