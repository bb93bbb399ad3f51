"""Resolve a search to the query, marks and options that rank it, following any tag name."""

from dataclasses import replace
from typing import NamedTuple

from likewise.records.filters import Filters
from likewise.records.log import USUAL_CUT, LoggedSearch, TagInfo
from likewise.search.options import Options, literal_of
from likewise.store import Store
from likewise.store.log.fits import Fit
from likewise.text.request import Request


class Definition(NamedTuple):
    entry: LoggedSearch
    options: Options
    #: The tag that it is, or whose name alone it asks for.
    tag: TagInfo | None = None
    #: The tag that its words name, if they do.
    named: TagInfo | None = None
    #: The chain of tags that it builds on, with their marks up to its time: the tag that its
    #: words name, then the tag which that tag's words name, and so on.
    behind: tuple[LoggedSearch, ...] = ()
    #: The id of the search that asks, who asks, and whether the log holds it.
    search: str = ""
    user: str | None = None
    recorded: bool = False
    #: The stored fit of the tag. It may be for other marks or options than these.
    fit: Fit | None = None

    @property
    def literal(self) -> list[str] | bool:
        """Which of its words are to be taken as they are. A tag's name stands for its words."""
        given = self.behind[-1].options.get("literal") if self.behind else self.options.literal
        return [*pieces] if isinstance(pieces := literal_of(given), tuple) else pieces

    def is_ranked(self, request: Request) -> bool:
        """If not, it has only filters. An imported search may have nothing but marks."""
        pictures = (one.like or one.unlike for one in (self.entry, *self.behind))
        aims = *pictures, request.words, request.writing, request.without, self.options.without
        return any(aims) or (self.options.filters == Filters() and not request.filters)

    @property
    def cut(self) -> float:
        return self.tag.cut if self.tag else USUAL_CUT

    @property
    def taught_tag(self) -> str | None:
        """The id of the tag that holds the search's marks too."""
        return self.tag.search if self.tag and self.tag == self.named else None


def define(
    store: Store, entry: LoggedSearch, options: Options, user: str | None, *, recorded: bool
) -> Definition:
    """A model's marks count for that model alone."""
    found = _define(store, entry, options)
    heard = found.entry.heard_by(user)
    fit = found.tag and store.fits.get(found.tag.labelling or found.tag.search)
    return found._replace(entry=heard, search=entry.id, user=user, recorded=recorded, fit=fit)


def of_tag(store: Store, id_: str) -> Definition:
    """As the log holds it now, and as people see it."""
    entry = store.searches.get(id_)
    options = Options.resumed(entry.options | {"k": None, "min_relevance": None}, {})
    return define(store, entry, options, None, recorded=True)


def _define(store: Store, entry: LoggedSearch, options: Options) -> Definition:
    if tag := store.tags.of(entry.id):
        behind = _behind(store, entry, tag.heard) if options.taught else ()
        return Definition(entry, options, tag, store.tags.of(entry.tag) if behind else None, behind)
    if not (options.taught and (named := store.tags.of(entry.tag))):
        return Definition(entry, options)
    theirs = store.searches.get(named.search)
    its = Options.resumed(theirs.options, {})
    options = replace(options, filters=options.filters & its.filters)
    if entry.like or entry.unlike or entry.options.get("without"):
        return Definition(entry, options, None, named, _behind(store, entry, float("inf")))
    method = its.method if options.method == "auto" else options.method
    without = options.without or its.without
    options = replace(options, method=method, taught=its.taught, without=without)
    options = replace(options, literal=its.literal)
    behind = _behind(store, theirs, named.heard) if its.taught else ()
    return Definition(theirs.holding(entry.history), options, named, named, behind)


def _behind(store: Store, entry: LoggedSearch, heard: float) -> tuple[LoggedSearch, ...]:
    found = {entry.id: entry}
    while entry.tag not in found and (tag := store.tags.of(entry.tag)):
        entry = found[tag.search] = store.searches.get(tag.search).until(heard)
    return tuple(found.values())[1:]
