"""A query and its marks to hits, and another engine's list to a better order."""

from likewise.records import Hit
from likewise.search.search import Search

__all__ = ["Hit", "Search"]
