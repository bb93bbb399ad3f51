"""Nearest rows by inner product. An index proposes candidates, and the ranker scores them."""

from likewise.index.base import Index, keys
from likewise.index.exact import ExactIndex
from likewise.index.fast_scan import FastScanIndex

__all__ = ["ExactIndex", "FastScanIndex", "Index", "keys"]
