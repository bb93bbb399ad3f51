"""One person's query, with all its rounds of marks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from likewise import limits
from likewise.arguments import Name, Place, as_count, as_list, as_name
from likewise.arrays import top
from likewise.errors import LikewiseError, NotFoundError
from likewise.exchange.matches import write_matches
from likewise.learning.memory import Taught
from likewise.records import Box, Hit, ImageInfo, LoggedSearch, Part, Remaining
from likewise.search import filters
from likewise.search.candidates import Shelf
from likewise.search.context import Context
from likewise.search.explanation import Explanation, explain
from likewise.search.folding import Folding
from likewise.search.hits import Hits
from likewise.search.mentions import quotes
from likewise.search.options import Options
from likewise.search.reading import read
from likewise.search.round import Ranked, Round
from likewise.store import names

LIST_REMEMBERED = 1000
#: A folded list is made from so many times its length of hits.
FOLDED_FROM = 20


class BaseSearch:
    """All of a `Search` but `save`, which returns a tag and so is defined beside `Tag`."""

    def __init__(
        self,
        context: Context,
        entry: LoggedSearch,
        options: Options,
        user: str | None,
        *,
        recorded: bool,
    ) -> None:
        self._context, self._store = context, context.store
        self.options, self.recorded = options, recorded
        #: The query and its marks, as the log holds them.
        self.entry = entry
        #: Who marks, and whose list `shown` is.
        self.user = user
        # Nothing is ranked until it is asked for.
        self._hits: Hits | None = None
        self._ranked: Round | None = None

    @classmethod
    def _of_tag(
        cls, context: Context, name: str, user: str | None, changes: dict[str, Any]
    ) -> Self:
        """The search that a tag names, as the log holds it now."""
        store = context.store
        entry = store.searches.get(store.tags.get(name).search)
        stored = entry.options | {"k": None, "min_relevance": None}
        user = None if user is None else limits.checked_text(user, "user's name")
        return cls(context, entry, filters.read(store, stored, changes), user, recorded=True)

    def begin(self) -> Self:
        """Rank a new search for the first time, and put it in the log if it is to be recorded."""
        entry = self.entry
        entry.shown = [hit.id for hit in self.hits[:LIST_REMEMBERED]]
        entry.options, entry.model = self.options.flat(), self.model
        if self.recorded:
            self._store.searches.add(entry)
        return self

    def with_options(self, **options: Any) -> Self:
        """The same query and marks, with other options: those of `search`, from `k` on."""
        changed = filters.read(self._store, self.options.flat(), options)
        return type(self)(self._context, self.entry, changed, self.user, recorded=self.recorded)

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def model(self) -> int | None:
        """The version of the model behind `hits`."""
        round_ = None if self.options.limit == 0 else self._round()
        return (round_.snapshot.state if round_ else self._store.state()).model

    @property
    def hits(self) -> Hits:
        """The best images, without the examples and those that are marked."""
        if self._hits is None:
            self._hits = Hits() if self.options.limit == 0 else self._best()
        return self._hits

    def _best(self) -> Hits:
        if (round_ := self._round()) is None or not self.options.fold:
            return self._listed(Round.hits)
        limit = self.options.limit
        hits = self._listed(lambda round_: round_.hits(limit and FOLDED_FROM * limit))
        picture, bursts = self._context.picture, self.options.fold == "bursts"
        folding = Folding(self._store.rows, round_.snapshot.ranker, picture, bursts=bursts)
        return Hits(folding(hits, limit), picture)

    @property
    def remaining(self) -> Remaining:
        """How many wanted images are not yet marked."""
        return round_.remaining if (round_ := self._round()) else Remaining(0.0, 0, 0)

    @property
    def nothing_fits(self) -> bool:
        """Whether the hits are probably only the nearest misses."""
        return round_.nothing_fits if (round_ := self._round()) else True

    @property
    def taught(self) -> Taught:
        """Whose earlier marks it used. It is false if there are none."""
        return round_.reading.taught if (round_ := self._round()) else Taught()

    def mark(
        self,
        yes: Any = (),
        no: Any = (),
        clear: Any = (),
        *,
        user: str | None = None,
        ranks: Mapping[str, int] | None = None,
    ) -> None:
        """Mark images by id or path, or `clear` their marks. The marks are stored on return.

        A yes may be a `Part`, which says where the wanted thing is.
        `user` is who marks, if not who searched. `ranks` says where each image was shown, if not
        in the last list.
        """
        answers: dict[str, bool | None] = {}
        boxes: dict[str, Box] = {}
        for wanted, items in ((True, yes), (False, no), (None, clear)):
            items = as_list(items)
            limits.at_most(len(items), limits.MARKS_PER_SEARCH, "marks in one search")
            named = (item.image if isinstance(item, Part) else item for item in items)
            for item, image in zip(items, names.require(self._store, named), strict=True):
                if isinstance(item, Part):
                    if wanted is False:
                        raise LikewiseError("A no is about a whole image. Give it without a box.")
                    boxes |= {image: item.box} if wanted else {}
                if answers.setdefault(image, wanted) is not wanted:
                    raise LikewiseError(f"The image {image!r} got two different marks. Give one.")
        user = self.user if user is None else limits.checked_text(user, "user's name")
        if not isinstance(ranks, Mapping | None):
            raise LikewiseError("The ranks must be a mapping of ids to places in a list.")
        if ranks is not None:
            ranks = {
                image: as_count("A rank", rank) for image, rank in ranks.items() if rank is not None
            }
        else:
            shown = [hit.id for hit in self._hits] if self._hits else self.shown
            ranks = {image: rank for rank, image in enumerate(shown, 1)}
        if self.recorded:
            self.entry = self._store.searches.mark(self.id, answers, user, ranks, boxes)
        else:
            self.entry.add_round(answers, user, ranks, boxes=boxes)
        self._hits = self._ranked = None

    def suggest(self, k: int = 10) -> Hits:
        """The images to mark next: they find the rest, and settle the border."""
        count = Options(k=k).k or 0
        return self._listed(lambda round_: round_.suggestions(count))

    def matches(self, min_relevance: float | None = 0.5) -> Hits:
        """The yes marks and the examples, and then every unmarked image that is this likely.

        With None, only the yes marks.
        """
        cut, marks = Options(min_relevance=min_relevance).min_relevance, self.entry.marks
        found = [
            replace(
                hit,
                marked=True,
                marked_by=marks.get(hit.id, self.entry).user,
                box=(hit.id in marks and marks[hit.id].box) or hit.box,
            )
            for hit in self._listed(Round.wanted)
            if cut is not None or hit.id in marks
        ]
        if cut is not None:
            found += self._listed(lambda round_: round_.passing(cut))
        return Hits(found, self._context.picture)

    def export(
        self, file: Place, min_relevance: float | None = 0.5, *, vectors: bool = False
    ) -> int:
        """Write the matches to a .txt, .csv, .jsonl or .parquet file, and count them."""
        tag = next((info.name for info in self._store.tags.of(self.id)), None)
        return write_matches(
            self._store, lambda: [(tag, self.matches(min_relevance))], file, vectors
        )

    def explain(self, image: Name) -> Explanation:
        """The examples, marks, words and learned concepts behind an image's score."""
        [id_] = names.require(self._store, [image])
        row, round_ = self._store.rows.of([id_]).get(id_), self._round()
        if row is None or round_ is None:
            raise NotFoundError(f"The image {id_!r} is not indexed now. Index its folder.")
        model = round_.snapshot.state.model
        pool = Shelf(self._store, round_.snapshot.ranker).at(
            round_.snapshot.moments.with_moments(np.array([row]))
        )
        pool = pool.at(top(round_.ranking.score(pool), 1))
        concepts = self._store.models.get(model).summary["concepts"] if model else []
        words = " ".join(filter(None, (self.entry.text, self.options.filters.says)))
        quoted = quotes(
            self._store.images.by_id([id_])[id_], words, list(self._store.files.roots())
        )
        return explain(id_, pool, round_, concepts, quoted)

    @property
    def shown(self) -> list[str]:
        """The last list that this user saw of it. For one who has seen none, its owner's."""
        for user in dict.fromkeys((self.user, self.entry.user)) if self.recorded else ():
            if (shown := self._store.lists.get(self.id, user)) is not None:
                return shown
        return self.entry.shown

    def remember_list(self, hits: Sequence[Hit] | None = None) -> None:
        """Store some hits, or else `hits`, as the list by whose numbers this user can mark."""
        listed = as_list(self.hits if hits is None else hits)[:LIST_REMEMBERED]
        self.entry.shown = list(map(as_name, listed))
        if self.recorded:
            self._store.lists.put(self.id, self.user, self.entry.shown)

    def _round(self) -> Round | None:
        """None while the collection has no image."""
        if self._ranked is None and (snapshot := self._context.snapshots.current()):
            store, options = self._store, self.options
            if self.entry.text:  # while the encoder and the dictionary load
                self._context.snapshots.meanwhile(snapshot.ranker.get_ready_for_words)
            reading = read(
                store,
                self._context.encoder,
                snapshot,
                self.entry,
                taught=options.taught,
                without=options.without,
                recorded=self.recorded,
            )
            allowed = filters.allowed(store, snapshot, options.filters, self._tagged)
            self._ranked = Round(self.id, snapshot, reading, allowed, options)
        return self._ranked

    def _tagged(self, name: str) -> list[str]:
        return [hit.id for hit in self._of_tag(self._context, name, None, {}).matches()]

    def _listed(self, choose: Callable[[Round], Ranked]) -> Hits:
        if (round_ := self._round()) is None:
            return Hits()
        rows, scores, relevance = choose(round_)
        leads, times = round_.snapshot.moments.lead(rows), round_.snapshot.moments.seconds(rows)
        images = self._store.rows.images(leads)
        boxes = round_.boxes(rows, Shelf(self._store, round_.snapshot.ranker).at)
        values = zip(leads.tolist(), rows.tolist(), scores, relevance, strict=True)
        hits = (
            Hit.of(
                self._within_folders(images[lead]),
                *numbers,
                box=boxes.get(row),
                time=times.get(row),
            )
            for lead, row, *numbers in values
            if lead in images
        )
        return Hits(hits, self._context.picture)

    def _within_folders(self, image: ImageInfo) -> ImageInfo:
        """A search in some folders never names a file outside them."""
        folders = self.options.filters.folder
        within = tuple(path for path in image.paths if any(map(path.is_relative_to, folders)))
        return replace(image, paths=within) if within else image

    def _repr_html_(self) -> str:
        return self.hits._repr_html_()

    def __repr__(self) -> str:
        return f"Search({self.id!r}, text={self.entry.text!r}, marks={len(self.entry.marks)})"
