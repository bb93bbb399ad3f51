"""Nearest rows by inner product. An index proposes candidates, and the ranker scores them."""

from likewise.retrieval.nearest.base import Index, keys
from likewise.retrieval.nearest.exact import ExactIndex
from likewise.retrieval.nearest.fast_scan import FastScanIndex
from likewise.retrieval.nearest.lagging_index import LaggingIndex
from likewise.retrieval.nearest.of_parts import PartIndex

__all__ = ["ExactIndex", "FastScanIndex", "Index", "LaggingIndex", "PartIndex", "keys"]
