"""Tags: named searches that go on learning, and apply to new images.

A search is saved as a tag, and a tag gives its search, so both public classes are defined here.
"""

import logging
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from dataclasses import replace as changed
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from likewise.browsing import export_pictures
from likewise.common import limits
from likewise.common.arguments import Place, as_list, as_user
from likewise.common.arrays import Floats, sigmoid
from likewise.context import Context
from likewise.curating import refreshing
from likewise.curating.audits.of_search import SearchAudit
from likewise.curating.by_name import ByName
from likewise.curating.refreshing import Refresh
from likewise.errors import LikewiseError, NoSuchTagError, NothingToRankByError
from likewise.exchange import sidecars
from likewise.media.decoder_pool import Decoder
from likewise.records.hit_list import Hits
from likewise.records.log import Example, LoggedSearch, TagInfo, ids_in, new_id
from likewise.records.results import Hit
from likewise.retrieval import examples
from likewise.search.options import Cut, Options, cut_of
from likewise.search.search import BaseSearch
from likewise.search.stored import fits
from likewise.search.stored.tag_round import TagRound
from likewise.store.log.fits import NO_GROUNDS, Fit
from likewise.store.log.tags import check_allowed, checked_name
from likewise.store.state import State

logger = logging.getLogger(__name__)


class Search(BaseSearch):
    """Made by `Collection.search`, `Collection.resume` and `Tag.search`."""

    def save(
        self,
        name: str,
        *,
        replace: bool = False,
        min_relevance: float | None = None,
        by: str | None = None,
    ) -> "Tag":
        """Make a tag of it, with its filters and its cut-off. From here on, it is the tag's search.

        It gets a new id if it was another user's or another tag's, which stay as they are.
        With `by`, a tag that another user made is neither replaced nor changed.
        """
        if self.options.filters.tag is not None:
            raise LikewiseError("A tag cannot be made of a search that another tag filters.")
        now, name = time.time(), checked_name(name)
        if self.recorded:
            self._go_on(self._store.searches.get(self.id))
        definition = self._definition
        entry, options, tag = definition.entry, definition.options, definition.tag
        if definition.taught_tag:
            entry = entry.fork(self.user)
        asked = options.min_relevance if min_relevance is None else min_relevance
        cut = cut_of("own" if asked is None else asked, self.cut_off) or 0
        heard = tag.heard if tag else now
        maker = entry.user if self.user is None else self.user
        new = TagInfo(name, entry.id, now, heard, cut, maker=maker)
        entry = changed(entry, options=options.flat() | {"min_relevance": None})
        self._go_on(
            self._store.tags.save(entry, new, self._fit_to_keep(), replacing=replace, by=by)
        )
        self.options, self.recorded = options, True
        refreshing.update_fit(self._context, self.id)
        return Tags(self._context).of(self.id)[0]

    def _fit_to_keep(self) -> tuple[Fit, State] | None:
        """The new tag's first fit. One made from another tag keeps that tag's model and sample."""
        definition, now = self._definition, self._context.snapshots.contents()
        if definition.fit and definition.tag and not definition.tag.labelling:
            return definition.fit, now.state
        if not now.count:
            return None
        read = Fit(self.id, NO_GROUNDS, 0, request=asdict(self.request), literal=definition.literal)
        return fits.regrounded(self._context, now, read), now.state

    def audit(self, size: int = 60, *, seed: int | None = None) -> SearchAudit:
        """Draw a random sample, whose answers measure the precision and recall of the matches."""
        return SearchAudit.draw(self, size, seed)

    def audits(self) -> list[SearchAudit]:
        """The latest is first."""
        return [
            SearchAudit(self._as(self.user, Options.resumed(logged.options, {})), logged)
            for logged in self._store.audits.of(self.id)
        ]


class Tag:
    """Made by `Search.save` and `Collection.tags`. Each call reads the log as it is then.

    A change `by` a user is refused unless that user made the tag.
    """

    def __init__(self, context: Context, info: TagInfo) -> None:
        self._context, self._store = context, context.store
        self.name, self.maker = info.name, info.maker
        #: The id of its search in the log.
        self.id = info.search
        #: How likely an unmarked match must be.
        self.min_relevance = info.cut
        #: When it was deleted or replaced, in seconds since 1970.
        self.deleted = info.deleted
        #: The id of the labelling that it is a class of.
        self.labelling = info.labelling

    def search(self, user: str | None = None, **options: object) -> Search:
        """A search whose marks go on teaching the tag. The options are those of `resume`."""
        return Search._of_tag(self._context, self._now().search, user, options)

    def _now(self) -> TagInfo:
        info = self._store.tags.of(self.id)
        if info is None or (info.deleted and not self.deleted):
            raise NoSuchTagError(f"The tag {self.name!r} has been deleted, or replaced by another.")
        return info

    def matches(self, min_relevance: Cut = "own") -> Hits:
        """As `Search.matches`."""
        return self.search().matches(min_relevance)

    def new(
        self, min_relevance: Cut = "own", *, user: str | None = None, peek: bool = False
    ) -> Hits:
        """The unmarked matches that were added since the tag was saved or last reviewed.

        Unless this is only a `peek`, they are what this user's next `review` dismisses.
        """
        user, tag, rows, hits = as_user(user), self._now(), self._store.state().rows, Hits()
        cut = cut_of(min_relevance, tag.cut) or 0
        older = [*self._store.rows.of(self._store.tags.unreviewed(self.id)).values()]
        results = self.search(user)._results if older or tag.reviewed < rows else None
        if results and (round_ := results.round):
            rows = round_.contents.state.rows
            found = round_.passing(cut, min([tag.reviewed, *older]))
            leads = round_.contents.moments.lead(found.rows)
            hits = results.hits_of(found.at((leads >= tag.reviewed) | np.isin(leads, older)))
        if not (peek or self._store.database.read_only):
            self._store.tags.note_listing(self.id, user, rows)
        return hits

    def review(self, *, user: str | None = None) -> None:
        """Note that what `new` last listed for this user has been seen. Later arrivals stay new."""
        self._store.tags.review(self.id, as_user(user))

    def predict(self, images: examples.Givens) -> Floats:
        """The relevance of pictures or vectors, which need not be in the collection."""
        vectors, parts = examples.to_vectors(self._store, self._context.encoder, images)
        if not isinstance(round_ := self.search()._results.round, TagRound):
            raise LikewiseError(
                "To judge pictures, a tag needs words or examples, and a collection with images."
            )
        if not len(vectors):
            return np.zeros(0)
        return sigmoid(round_.scorer(round_.scorer.features.pool(vectors, None, parts)))

    def doubtful(self) -> Hits:
        """The examples and yes marks that look mislabelled, the oddest first."""
        if not isinstance(stored := self.search()._results.round, TagRound):
            return Hits()
        round_ = stored.refitted
        places, how_well = round_.scorer.doubtful(
            round_.built.query, round_.snapshot.ranker.likeness
        )
        found = [round_.built.sources[place] for place in places]
        images = self._store.images.by_id(ids_in(found))

        def as_hit(example: Example, fit: float) -> Hit:
            if isinstance(example, str):
                return Hit.of(images[example], fit, fit)
            path = example.get("path")
            return Hit(path or "outside", Path(path) if path else None, fit, fit)

        return Hits(map(as_hit, found, how_well.tolist()), self._context.picture)

    def refresh(self, *, dry_run: bool = False, by: str | None = None) -> Refresh:
        """Fit it again, with the team's model and the collection as they are today.

        Gives the images that have `joined` its matches and `left` them. A `dry_run` only tells.
        """
        matches = partial(refreshing.matches_by, self._context)
        return refreshing.refresh(self._context, self._own(by), matches, dry_run=dry_run)

    def undo_refresh(self, *, by: str | None = None) -> None:
        """Go back to what it rested on before. Marks that were given since still count."""
        self._store.fits.go_back(self._own(by).search)

    def _own(self, by: str | None) -> TagInfo:
        if (tag := self._now()).labelling:
            raise LikewiseError(f"{tag.name!r} belongs to a labelling. Refresh that.")
        check_allowed(tag, by)
        return tag

    def export(
        self,
        file: Place,
        min_relevance: Cut = "own",
        *,
        vectors: bool = False,
        spreadsheet: bool = False,
    ) -> int:
        """As `Search.export`."""
        return self.search().export(file, min_relevance, vectors=vectors, spreadsheet=spreadsheet)

    def audit(
        self, size: int = 60, *, seed: int | None = None, user: str | None = None
    ) -> SearchAudit:
        """As `Search.audit`."""
        return self.search(user).audit(size, seed=seed)

    def audits(self) -> list[SearchAudit]:
        return self.search().audits()

    def rename(self, name: str, *, by: str | None = None) -> None:
        self.name = self._store.tags.rename(self.id, name, by).name

    def delete(self, *, by: str | None = None) -> None:
        """It can be restored. Its search and its marks stay in the log."""
        self._store.tags.delete(self.id, by)

    def to_pandas(self, min_relevance: Cut = "own") -> Any:
        return self.matches(min_relevance).to_pandas().assign(tag=self.name)

    def _repr_html_(self) -> str:
        return self.matches()._repr_html_()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tag) and (self.name, self.id) == (other.name, other.id)

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Tag({self.name!r})"


class Tags(ByName[Tag]):
    """A collection's tags by name, in any letter case."""

    def __getitem__(self, name: str) -> Tag:
        return Tag(self._context, self._store.tags.get(name))

    def __delitem__(self, name: str) -> None:
        self[name].delete()

    def _all(self) -> dict[str, Tag]:
        return {info.name: Tag(self._context, info) for info in self._store.tags.all()}

    def entries(self, *, deleted: bool = False) -> list[tuple[Tag, LoggedSearch, bool]]:
        """Each tag, its query and marks, and whether any image has come since its last review.

        They are of one moment, whatever a colleague deletes meanwhile.
        """
        found = self._store.tags.with_searches(deleted=deleted)
        return [(Tag(self._context, info), entry, is_due) for info, entry, is_due in found]

    def from_folder(
        self,
        name: str,
        folder: Place,
        user: str | None = None,
        *,
        replace: bool = False,
        min_relevance: float | None = None,
    ) -> Tag:
        """Start a tag from a folder of examples, in the collection or not."""
        name, user = checked_name(name), as_user(user)
        like = examples.from_folder(self._store, self._context.encoder, folder)
        entry = LoggedSearch(new_id(), user, like=like)
        return Search(self._context, entry, Options(), user, recorded=False).save(
            name, replace=replace, min_relevance=min_relevance
        )

    def export(
        self,
        file: Place,
        names: Sequence[str] | None = None,
        min_relevance: Cut = "own",
        *,
        vectors: bool = False,
        spreadsheet: bool = False,
    ) -> int:
        """Write the matches of these tags, or of all, as `Search.export` does. Counts them."""
        matches = partial(self._matches, names, min_relevance)
        return export_pictures.export(
            self._context, lambda: matches().items(), file, vectors, spreadsheet
        )

    def write_sidecars(
        self,
        folder: Place | None = None,
        names: Sequence[str] | None = None,
        min_relevance: Cut = "own",
        *,
        beside: bool = False,
        lightroom: bool = False,
    ) -> sidecars.SidecarReport:
        """Write tags as keywords to XMP sidecars: in a `folder`, or `beside` the photos.

        A new sidecar is photo.jpg.xmp, as digiKam and darktable name it, or with `lightroom`,
        photo.xmp. A keyword that Likewise wrote goes again once the photo does not match its tag.
        """
        if (folder is None) != beside:
            raise LikewiseError(
                "Name a folder for the sidecars, or ask for them beside the photos."
            )
        found = self._matches(names, min_relevance)
        live = self._store.tags.all()
        covered = [tag for tag in live if tag.name in found]
        covered += self._store.tags.all(deleted=True) if names is None else []
        managed = {name for tag in covered for name in (tag.name, *tag.former)}
        managed -= {tag.name for tag in live if tag.name not in found}
        roots = list(self._store.files.roots())
        photos = (Path(path) for root in roots for path, _ in self._store.files.stamps(root))
        with closing(Decoder()) as decoder:
            writer = sidecars.SidecarWriter(decoder, folder, roots, lightroom=lightroom)
            return writer.write(photos, found, managed)

    def deleted(self) -> list[Tag]:
        """Those that were deleted, replaced or saved anew with other filters. The last is first."""
        return [Tag(self._context, info) for info in self._store.tags.all(deleted=True)]

    def restore(self, name: str, *, by: str | None = None) -> Tag:
        """Bring back one of `deleted`, by its name or id. It replaces any tag of that name."""
        return Tag(self._context, self._store.tags.restore(name, by))

    def of(self, search: str) -> list[Tag]:
        """The tag that has the search with this id, if one does."""
        info = self._store.tags.of(limits.checked_text(search, "search's id"))
        return [Tag(self._context, info)] if info and not info.deleted else []

    def _matches(self, names: Sequence[str] | None, cut: Cut) -> dict[str, Hits]:
        """Among all the tags, one that cannot be ranked is named, and does not stop the rest."""
        found: dict[str, Hits] = {}
        for tag in self.values() if names is None else [self[name] for name in as_list(names)]:
            try:
                found[tag.name] = tag.matches(cut)
            except (NothingToRankByError, NoSuchTagError) as error:
                if names is not None:
                    raise
                logger.warning("%s", error)
        return found

    def __repr__(self) -> str:
        return f"Tags({list(self)!r})"
