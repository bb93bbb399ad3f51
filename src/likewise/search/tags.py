"""Tags: named searches that go on learning, and apply to new images.

A search is saved as a tag, and a tag gives its search, so both public classes are defined here.
"""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from likewise import limits
from likewise.arguments import Place, as_list
from likewise.arrays import Floats
from likewise.errors import LikewiseError
from likewise.exchange import sidecars
from likewise.exchange.matches import write_matches
from likewise.ranking.outliers import misfits
from likewise.records import Hit, LoggedSearch, TagInfo
from likewise.search import examples
from likewise.search.context import Context
from likewise.search.hits import Hits
from likewise.search.options import Options
from likewise.search.search import BaseSearch
from likewise.store.tags import checked_name


class Search(BaseSearch):
    """Made by `Collection.search`, `Collection.resume` and `Tag.search`."""

    def save(self, name: str, *, replace: bool = False) -> "Tag":
        """Make a tag of it. A search that was not being recorded now is."""
        if self.options.filters.tag is not None:
            raise LikewiseError("A tag cannot be made of a search that another tag filters.")
        entry = self.entry
        entry.options = self.options.flat()
        self._store.searches.save(entry, name, is_new=not self.recorded, replace=replace)
        self.recorded = True
        return Tag(self._context, self._store.tags.get(name))


class Tag:
    """Made by `Search.save` and `Collection.tags`. Each call reads the log as it is then."""

    def __init__(self, context: Context, info: TagInfo) -> None:
        self._context, self._store = context, context.store
        self.name = info.name
        #: The id of its search in the log.
        self.id = info.search

    def search(self, user: str | None = None, **options: Any) -> Search:
        """A search whose marks go on teaching the tag. The options are those of `resume`."""
        return Search._of_tag(self._context, self.name, user, options)

    def matches(self, min_relevance: float | None = 0.5) -> Hits:
        """As `Search.matches`."""
        return self.search().matches(min_relevance)

    def new(self, min_relevance: float = 0.5) -> Hits:
        """The unmarked matches that were added since the tag was saved or last reviewed."""
        cut, start = Options(min_relevance=min_relevance), self._store.tags.get(self.name).reviewed
        if start >= self._store.state().rows:
            return Hits()
        return self.search()._listed(lambda round_: round_.passing(cut.min_relevance or 0, start))

    def review(self) -> None:
        """Note that someone has seen what is new."""
        self._store.tags.review(self.name, self._store.state().rows)

    def predict(self, images: Any) -> Floats:
        """The relevance of pictures or vectors, which need not be in the collection."""
        vectors, parts = examples.to_vectors(self._store, self._context.encoder, images)
        if (round_ := self.search()._round()) is None:
            raise LikewiseError(
                "A tag needs a collection with images, to tell its own from others."
            )
        return (
            round_.judge(round_.snapshot.ranker.pool(vectors, None, parts))[1]
            if len(vectors)
            else np.zeros(0)
        )

    def doubtful(self) -> Hits:
        """The examples and yes marks that look mislabelled, the oddest first."""
        if (round_ := self.search()._round()) is None:
            return Hits()
        query, sources, *_ = round_.reading
        wanted = np.flatnonzero(query.wanted[: query.own])
        if (looks := round_.ranking.score.case.looks) is None:
            return Hits()
        theirs = round_.snapshot.ranker.likeness.looks(query.images.at(wanted))
        places, fits = misfits(theirs, looks(query.images)[wanted])
        found = [sources[place] for place in wanted[places]]
        images = self._store.images.by_id(one for one in found if isinstance(one, str))
        hits = (
            Hit.of(images[one], fit, fit)
            if isinstance(one, str)
            else Hit(
                one.get("path", "outside"), Path(one["path"]) if "path" in one else None, fit, fit
            )
            for one, fit in zip(found, fits.tolist(), strict=True)
        )
        return Hits(hits, self._context.picture)

    def export(
        self, file: Place, min_relevance: float | None = 0.5, *, vectors: bool = False
    ) -> int:
        """As `Search.export`."""
        return Tags(self._context).export(file, [self.name], min_relevance, vectors=vectors)

    def rename(self, name: str) -> None:
        self.name = self._store.tags.rename(self.name, name).name

    def delete(self) -> None:
        """Its search and its marks stay in the log."""
        self._store.tags.delete(self.name)

    def to_pandas(self, min_relevance: float | None = 0.5) -> Any:
        return self.matches(min_relevance).to_pandas().assign(tag=self.name)

    def _repr_html_(self) -> str:
        return self.matches()._repr_html_()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tag) and (self.name, self.id) == (other.name, other.id)

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Tag({self.name!r})"


class Tags(Mapping[str, Tag]):
    """A collection's tags by name, in any letter case."""

    def __init__(self, context: Context) -> None:
        self._context, self._store = context, context.store

    def __getitem__(self, name: str) -> Tag:
        return Tag(self._context, self._store.tags.get(name))

    def __delitem__(self, name: str) -> None:
        self[name].delete()

    def __iter__(self) -> Iterator[str]:
        return (info.name for info in self._store.tags.all())

    def __len__(self) -> int:
        return len(self._store.tags.all())

    def from_folder(
        self, name: str, folder: Place, user: str | None = None, *, replace: bool = False
    ) -> Tag:
        """Start a tag from a folder of examples, in the collection or not."""
        name, user = (
            checked_name(name),
            None if user is None else limits.checked_text(user, "user's name"),
        )
        like = examples.from_folder(self._store, self._context.encoder, folder)
        entry = LoggedSearch(secrets.token_hex(6), user, like=like)
        return Search(self._context, entry, Options(), user, recorded=False).save(
            name, replace=replace
        )

    def export(
        self,
        file: Place,
        names: Sequence[str] | None = None,
        min_relevance: float | None = 0.5,
        *,
        vectors: bool = False,
    ) -> int:
        """Write the matches of these tags, or of all, to one file. Counts its rows."""
        tags = self._named(names)
        return write_matches(
            self._store, lambda: [(t.name, t.matches(min_relevance)) for t in tags], file, vectors
        )

    def write_sidecars(
        self,
        folder: Place | None = None,
        names: Sequence[str] | None = None,
        min_relevance: float | None = 0.5,
        *,
        beside: bool = False,
        lightroom: bool = False,
    ) -> sidecars.SidecarReport:
        """Write tags as keywords to XMP sidecars: in a `folder`, or `beside` the photos.

        A new sidecar is photo.jpg.xmp, as digiKam and darktable name it, or with `lightroom`,
        photo.xmp.
        """
        if (folder is None) != beside:
            raise LikewiseError(
                "Name a folder for the sidecars, or ask for them beside the photos."
            )
        keywords = sidecars.Keywords()
        for tag in self._named(names):
            search = tag.search()
            keywords.add(tag.name, search.matches(min_relevance))
            keywords.remove(tag.name, self._store.images.by_id(search.entry.no).values())
        return keywords.write(folder, list(self._store.files.roots()), lightroom=lightroom)

    def of(self, search: str) -> list[Tag]:
        """Those that name the search with this id."""
        return [
            Tag(self._context, info)
            for info in self._store.tags.of(limits.checked_text(search, "search's id"))
        ]

    def _named(self, names: Sequence[str] | None) -> list[Tag]:
        return [self[name] for name in (self if names is None else as_list(names))]

    def __repr__(self) -> str:
        return f"Tags({list(self)!r})"
