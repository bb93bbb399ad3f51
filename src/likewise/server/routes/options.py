"""Convert between a request's filters and a search's options."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from fastapi import Query

from likewise import Collection, NotFoundError
from likewise.common.messages import displayed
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


def stored_filters(collection: Collection, options: Mapping[str, Any]) -> dict[str, Any]:
    """A search's filters in the log, as a request would give them."""
    names = *Filters.model_fields, "where"
    filters = {name: its for name in names if (its := options.get(name)) is not None}
    if not filters.get("varied", True):
        del filters["varied"]
    for tag in collection.tags.of(filters["tag"]) if "tag" in filters else ():
        filters["tag"] = tag.name
    # `until` is stored as the first second after the span, which lies in the next day.
    for name, back in (("since", 0), ("until", 1)):
        if name in filters:
            day = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=filters[name] - back)
            filters[name] = day.date().isoformat()
    if isinstance(folder := filters.pop("folder", None), str):  # a request can name only one
        filters["folder"] = displayed(folder)
    return {"taught": True} | filters


def search_options(collection: Collection, window: Window) -> dict[str, Any]:
    limits = {"k": window.offset + window.k, "min_relevance": window.min_relevance}
    return filter_options(collection, window) | limits
