"""A query and its marks to hits; tags; and another engine's list to a better order."""

from likewise.records import Hit
from likewise.search.hits import Hits
from likewise.search.tags import Search, Tag

__all__ = ["Hit", "Hits", "Search", "Tag"]
