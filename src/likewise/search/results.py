"""What a search finds with the marks that it has now. Nothing is ranked until it is asked for."""

from collections.abc import Container
from dataclasses import replace
from functools import cached_property

import numpy as np

from likewise.common.arrays import Bools
from likewise.context import Context
from likewise.copies.folding import CopyCollapser
from likewise.ranking.lists import variety
from likewise.records.hit_list import Hits
from likewise.records.results import FilteredOut, Hit, ImageInfo, MatchCount, Remaining
from likewise.search import filters
from likewise.search.definition import Definition
from likewise.search.dispatch import passing, request_of, round_of
from likewise.search.rounds.base import NO_RANKING, Ranked, ScoredRound
from likewise.search.rounds.fixed_order import FixedRound
from likewise.text.request import Request

#: A folded list is made from so many times its length of hits.
FOLDED_FROM = 20


class Results:
    def __init__(
        self, context: Context, definition: Definition, marked_here: Container[str]
    ) -> None:
        """`marked_here` leaves out the marks that a search has only from the tag that it names."""
        self._context, self._store, self.definition = context, context.store, definition
        self._marked_here = marked_here
        self._request: Request | None = None
        self._round: ScoredRound | FixedRound | None = None
        #: The `hits`, once they have been asked for.
        self.shown: Hits | None = None

    @property
    def request(self) -> Request:
        if self._request is None:
            self._request = request_of(self._context, self.definition)
        return self._request

    @property
    def hits(self) -> Hits:
        if self.shown is None:
            self.shown = self._best()
        return self.shown

    @property
    def round(self) -> ScoredRound | FixedRound | None:
        """None while the collection has no image."""
        if self._round is None and (contents := self._context.snapshots.contents()).count:
            self._round = round_of(self._context, contents, self.definition, self.request)
        return self._round

    @property
    def allowed(self) -> Bools:
        return self.round.allowed if self.round else np.zeros(0, bool)

    @property
    def remaining(self) -> Remaining:
        expected, low, high = self.round.remaining if self.round else (0.0, 0, 0)
        known = len(self._known)
        return Remaining(expected + known, low + known, high + known)

    @property
    def nothing_fits(self) -> bool:
        return self.round.nothing_fits and not self._known if self.round else True

    @cached_property
    def filtered_out(self) -> FilteredOut | None:
        definition, request, round_ = self.definition, self.request, self.round
        names = [*request.filters, *filters.labels(self._store, definition.options.filters)]
        if not (names and round_):
            return None
        # The best hit mostly shows that there is a match, which spares finding them all.
        cut = definition.cut
        if (round_.hits(1).relevance >= cut).any() or self.count_matches(cut).total:
            return None
        # A large collection's shortlist holds only what the filters allow, so it is ranked anew.
        whole = round_of(self._context, round_.contents, definition, request, filtered=False)
        return FilteredOut(names, len(whole.wanted().rows) + len(whole.passing(cut).rows))

    def borderline(self, count: int) -> Hits:
        return self.hits_of(self.round.borderline(count)) if self.round else Hits()

    def suggestions(self, count: int) -> Hits:
        return self.hits_of(self.round.suggestions(count)) if self.round else Hits()

    def matches(self, cut: float | None, start: int, stop: int | None) -> Hits:
        """With no `cut`, only the yes marks."""
        wanted = self._wanted(marks_only=cut is None)
        found = self._as_marked(self.hits_of(wanted.at(slice(start, stop))))
        if cut is not None:
            before = len(wanted.rows)
            page = slice(max(start - before, 0), stop and max(stop - before, 0))
            found += self.hits_of(self.passing(cut).at(page))
        return Hits(found, self._context.picture)

    def count_matches(self, cut: float | None) -> MatchCount:
        yes = len(self._wanted(marks_only=True).rows)
        if cut is None:
            return MatchCount(yes, yes, yes)
        marked = len(self._wanted(marks_only=False).rows)
        return MatchCount(marked + len(self.passing(cut).rows), marked, yes)

    def passing(self, cut: float) -> Ranked:
        """The unmarked matches."""
        if self.round is None:
            return NO_RANKING
        return passing(self._context, self.round, self.definition, cut)

    def hits_of(self, ranked: Ranked) -> Hits:
        rows, scores, relevance = ranked
        if not len(rows) or self.round is None:
            return Hits()
        moments, boxes = self.round.contents.moments, self.round.boxes(rows)
        leads, times = moments.lead(rows), moments.seconds(rows)
        images = self._store.rows.images(leads)
        values = zip(leads.tolist(), rows.tolist(), scores, relevance, strict=True)
        hits = (
            Hit.of(self._in_folders(images[lead]), *rest, box=boxes.get(row), time=times.get(row))
            for lead, row, *rest in values
            if lead in images
        )
        return Hits(hits, self._context.picture)

    def _best(self) -> Hits:
        options = self.definition.options
        limit, fold = options.limit, options.fold
        if limit == 0 or self.round is None:
            return Hits()
        count = FOLDED_FROM * limit if limit and fold else limit
        if options.varied:
            ranked = self._varied(self.round.hits(count and max(count, variety.CONSIDERED)))
        else:
            ranked = self.round.hits(count)
        hits = [*self._known, *self.hits_of(ranked.at(slice(count)))]
        if fold:
            ranker = self._context.snapshots.at(self.round.contents).ranker
            folding = CopyCollapser(self._context, ranker, bursts=fold == "bursts")
            hits = folding(hits, limit)
        return Hits(hits[:limit], self._context.picture)

    def _varied(self, ranked: Ranked) -> Ranked:
        assert self.round
        snapshot = self._context.snapshots.at(self.round.contents)
        rows, _, relevance = ranked.at(slice(variety.contenders(ranked.relevance)))
        images, encoder = snapshot.candidates.at(rows), self._context.encoder
        nouns = encoder.nouns().named(images.vectors) if encoder().reads_text else None
        order = variety.varied(snapshot.ranker.likeness.looks(images), nouns, relevance)
        return ranked.at(np.r_[order, len(rows) : len(ranked.rows)])

    @property
    def _known(self) -> list[Hit]:
        """For a search by a tag's name: the tag's yeses, except those marked in this search."""
        if self.definition.taught_tag is None:
            return []
        hits = self._as_marked(self.hits_of(self._wanted(marks_only=False)))
        return [hit for hit in hits if hit.id not in self._marked_here]

    def _wanted(self, *, marks_only: bool) -> Ranked:
        """The yes marks, and then the examples."""
        if self.round is None:
            return NO_RANKING
        wanted = self.round.wanted()
        if not marks_only:
            return wanted
        marked = list(self._store.rows.of(self.definition.entry.marks).values())
        return wanted.at(np.isin(self.round.contents.moments.lead(wanted.rows), marked))

    def _as_marked(self, hits: Hits) -> list[Hit]:
        entry = self.definition.entry
        marks = entry.marks
        return [
            replace(
                hit,
                marked=True,
                marked_by=marks.get(hit.id, entry).user,
                box=(hit.id in marks and marks[hit.id].box) or hit.box,
            )
            for hit in hits
        ]

    def _in_folders(self, image: ImageInfo) -> ImageInfo:
        """A search in some folders never names a file outside them."""
        for folders in (self.definition.options.filters.folder, self.request.folders):
            within = tuple(path for path in image.paths if any(map(path.is_relative_to, folders)))
            image = replace(image, paths=within) if within else image
        return image
