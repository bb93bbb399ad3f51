"""From what a request asks of a search to its options."""

from typing import Annotated, Any

from fastapi import Query

from likewise import Collection, NotFoundError
from likewise.messages import displayed
from likewise.server.schemas import Filters, Window

InQuery = Annotated[Window, Query()]


def filter_options(collection: Collection, filters: Filters) -> dict[str, Any]:
    """A filter that is left out is off. But `taught`, `tag` and `without` stay as they were."""
    options = filters.model_dump(include=set(Filters.model_fields))
    for name in ("taught", "tag", "without"):
        if options[name] is None:
            del options[name]
    if filters.folder is not None:
        known = {displayed(folder): folder for folder in collection.folders()}
        if filters.folder not in known:
            raise NotFoundError(f"The collection has no folder {filters.folder!r}.")
        options["folder"] = known[filters.folder]
    return options


def search_options(collection: Collection, window: Window) -> dict[str, Any]:
    limits = {"k": window.offset + window.k, "min_relevance": window.min_relevance}
    return filter_options(collection, window) | limits
