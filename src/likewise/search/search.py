"""One person's query, with all its rounds of marks."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, Self

import numpy as np

from likewise import limits
from likewise.arguments import Name, Place, as_count, as_list, as_name, as_user
from likewise.arrays import Bools, top
from likewise.errors import LikewiseError, NotAllowedError, NotFoundError
from likewise.exchange.matches import write_matches
from likewise.learning.memory import Taught
from likewise.logged import Answers, LoggedSearch, Mark, TagInfo, is_model
from likewise.records import Box, Hit, ImageInfo, MatchCount, Part, Remaining
from likewise.search import filters
from likewise.search.context import Context
from likewise.search.copies.folding import Folding
from likewise.search.definition import Definition, define
from likewise.search.explanation import Explanation, explain, of_listed
from likewise.search.fixed_round import FixedRound
from likewise.search.hits import Hits
from likewise.search.mentions import quotes
from likewise.search.options import Options
from likewise.search.round import NO_ROWS, Ranked, Round, sliced
from likewise.search.rounds import passing, request_of, round_of
from likewise.store import names
from likewise.text.request import Request

LIST_REMEMBERED = 1000
#: A folded list is made from so many times its length of hits.
FOLDED_FROM = 20

#: How likely an unmarked match must be. "own" is a tag's own cut-off, or else 0.5.
Cut = float | Literal["own"] | None

#: Ids, paths, hits or parts, or just one.
Marked = Name | Hit | Part | Iterable[Name | Hit | Part]

logger = logging.getLogger(__name__)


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
        self._request: Request | None = None
        self._ranked: Round | FixedRound | None = None
        self._defined: Definition | None = None

    @classmethod
    def _of_tag(cls, context: Context, id_: str, user: str | None, changes: dict[str, Any]) -> Self:
        """The search of a tag, as the log holds it now."""
        store = context.store
        entry = store.searches.get(id_)
        stored = entry.options | {"k": None, "min_relevance": None}
        options = filters.read(store, stored, changes)
        return cls(context, entry, options, as_user(user), recorded=True)

    def begin(self) -> Self:
        """Rank a new search for the first time, and put it in the log if it is to be recorded."""
        entry = self.entry
        entry.options = self.options.flat()
        entry.shown = [hit.id for hit in self.hits[:LIST_REMEMBERED]]
        entry.model = self.model
        if self.recorded:
            self.entry = self._store.searches.add(entry)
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
    def request(self) -> Request:
        """How its words were read. A tag's name stands for that tag's own words."""
        if self._request is None:
            self._request = request_of(self._context, self._definition)
        return self._request

    @property
    def hits(self) -> Hits:
        """The best images, without the examples and those that are marked."""
        if self._hits is None:
            self._hits = Hits() if self.options.limit == 0 else self._best()
        return self._hits

    def _best(self) -> Hits:
        limit, known = self.options.limit, self._known()
        if (round_ := self._round()) is None or not self.options.fold:
            return Hits(
                [*known, *self._listed(lambda round_: round_.hits())][:limit], self._context.picture
            )
        hits = self._listed(lambda round_: round_.hits(limit and FOLDED_FROM * limit))
        fold = Folding(self._context, round_.snapshot.ranker, bursts=self.options.fold == "bursts")
        return Hits(fold([*known, *hits], limit), self._context.picture)

    def _known(self) -> list[Hit]:
        """Who asks for a tag by name is shown its yeses too, but for those given in this search."""
        if self._definition.taught_tag is None:
            return []
        own = self.entry.marks
        return [
            hit for hit in self._as_marked(self._hits_of(self._wanted_rows())) if hit.id not in own
        ]

    def _wanted_rows(self, *, marks_only: bool = False) -> Ranked:
        """Of the yes marks, and of the examples too."""
        if (round_ := self._round()) is None:
            return NO_ROWS
        rows, scores, relevance = wanted = round_.wanted()
        if not marks_only:
            return wanted
        marked = list(self._store.rows.of(self._definition.entry.marks).values())
        kept = np.isin(round_.snapshot.moments.lead(rows), marked)
        return rows[kept], scores[kept], relevance[kept]

    def _as_marked(self, hits: Hits) -> list[Hit]:
        entry = self._definition.entry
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

    @property
    def remaining(self) -> Remaining:
        """How many wanted images are not yet marked in this search."""
        expected, low, high = round_.remaining if (round_ := self._round()) else (0.0, 0, 0)
        known = len(self._known())
        return Remaining(expected + known, low + known, high + known)

    @property
    def nothing_fits(self) -> bool:
        """Whether the hits are probably only the nearest misses."""
        return round_.nothing_fits and not self._known() if (round_ := self._round()) else True

    @property
    def cut_off(self) -> float:
        """How likely an unmarked match must be: 0.5, unless this is a tag with another."""
        return self._definition.cut

    @property
    def tag(self) -> TagInfo | None:
        """The tag that it is, or whose name alone it asks for."""
        return None if (tag := self._definition.tag) is None or tag.deleted else tag

    @property
    def disputed(self) -> dict[str, list[Mark]]:
        """The marks on each image about which people disagree, here or in its tag."""
        return self._definition.entry.disputed

    def passing(self, ids: Iterable[str]) -> list[str]:
        """Those of the images that are there now, and pass the filters."""
        ids, allowed = list(map(as_name, as_list(ids))), self._allowed()
        rows = self._store.rows.of(filter(limits.is_text, ids))
        return [
            id_ for id_ in ids if rows.get(id_, len(allowed)) < len(allowed) and allowed[rows[id_]]
        ]

    def _allowed(self) -> Bools:
        return round_.allowed if (round_ := self._round()) else np.zeros(0, bool)

    @property
    def taught(self) -> Taught:
        """Whose earlier marks it used. It is false if there are none."""
        if isinstance(round_ := self._round(), Round):
            return round_.built.taught
        named = self._definition.named
        return Taught(tag=named.name, teaches=self.recorded) if round_ and named else Taught()

    def mark(
        self,
        yes: Marked = (),
        no: Marked = (),
        clear: Marked = (),
        *,
        user: str | None = None,
        ranks: Mapping[str, int] | None = None,
        when: float | None = None,
    ) -> None:
        """Mark images by id or path, or `clear` your marks. The marks are stored on return.

        A yes may be a `Part`, which says where the wanted thing is.
        `user` is who marks, if not who searched. `ranks` says where each image was shown, if not
        in the last list. `when` is the time of marks that were held up, in seconds since 1970.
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
        if not (when is None or (isinstance(when, Real) and when > 0)):
            raise LikewiseError(f"The time of a mark is in seconds since 1970, not {when!r}.")
        given = Answers(answers, user, ranks, boxes, when and float(when))
        if self.recorded:
            tag = self.tag
            self._go_on(self._store.searches.mark(self.id, given, self._definition.taught_tag))
            if tag and tag.labelling:  # a yes for one class takes the place of a yes for another
                yeses = {image: tag.search for image, wanted in answers.items() if wanted}
                self._store.labellings.label(tag.labelling, yeses, user)
        else:
            self._hold(self.entry.news(given))
        for mark in self.entry.standing if None in answers.values() else ():
            if mark.user != user and answers.get(mark.image, True) is None:
                logger.warning("The mark by %s on %s stays.", mark.user or "someone", mark.image)

    def take_marks(self, other: "BaseSearch") -> None:
        """Count another search's marks here too, but for those on this one's examples.

        They stay their makers' marks, and what is marked from now on counts in one search alone.
        """
        if not isinstance(other, BaseSearch) or other._store is not self._store:
            raise LikewiseError("Marks can only be taken from another search of this collection.")
        examples = {*self.entry.examples}
        marks = [mark for mark in other.entry.standing if mark.image not in examples]
        if self.recorded:
            self._go_on(self._store.searches.take(self.id, marks))
        else:
            self._hold(marks)

    @property
    def proposed(self) -> list[Mark]:
        """The marks of models that no person has accepted or overruled."""
        tag = self._definition.taught_tag
        return (self._store.searches.get(tag) if tag else self.entry).proposed

    def accept(self) -> int:
        """Make the `proposed` marks your own, and a model's tag too. Counts the marks."""
        if is_model(self.user):
            raise NotAllowedError("Only a person can accept what a model has marked.")
        marks = self.proposed
        yes = [Part(m.image, m.box) if m.box else m.image for m in marks if m.wanted]
        self.mark(yes, [mark.image for mark in marks if not mark.wanted], ranks={})
        if self.tag:
            self._store.tags.adopt(self.tag.search, self.user)
        return len(marks)

    def _as(self, user: str | None, options: Options | None = None) -> Self:
        """The same search as the log holds it now, for another user."""
        entry = self._store.searches.get(self.id) if self.recorded else self.entry
        return type(self)(
            self._context, entry, options or self.options, user, recorded=self.recorded
        )

    def _hold(self, marks: Sequence[Mark]) -> None:
        """In place, since an unrecorded search shares its entry with its `with_options`."""
        self.entry.history = self.entry.holding(marks).history
        self._go_on(self.entry)

    def _go_on(self, entry: LoggedSearch) -> None:
        self.entry = entry
        self._hits = self._ranked = self._defined = None

    def suggest(self, k: int = 10) -> Hits:
        """The images to mark next: they find the rest, and settle the border."""
        count = Options(k=k).k or 0
        return self._listed(lambda round_: round_.suggestions(count))

    def matches(self, min_relevance: Cut = "own", *, offset: int = 0, k: int | None = None) -> Hits:
        """The yes marks and the examples, and then every unmarked image that is this likely.

        With None, only the yes marks. `offset` and `k` take a page of them.
        """
        cut, start = self._cut(min_relevance), as_count("offset", offset)
        stop = None if k is None else start + as_count("k", k)
        wanted = self._wanted_rows(marks_only=cut is None)
        found = self._as_marked(self._hits_of(sliced(wanted, start, stop)))
        if cut is not None:
            start, stop = max(start - len(wanted[0]), 0), stop and max(stop - len(wanted[0]), 0)
            found += self._hits_of(sliced(self._passing(cut), start, stop))
        return Hits(found, self._context.picture)

    def count_matches(self, min_relevance: Cut = "own") -> MatchCount:
        """As many as `matches` gives, without making a hit of each."""
        cut = self._cut(min_relevance)
        yes, marked = (len(self._wanted_rows(marks_only=only)[0]) for only in (True, cut is None))
        return MatchCount(marked + (0 if cut is None else len(self._passing(cut)[0])), marked, yes)

    def _passing(self, cut: float) -> Ranked:
        round_ = self._round()
        return passing(self._context, round_, self._definition, cut) if round_ else NO_ROWS

    def _cut(self, given: Cut) -> float | None:
        if isinstance(given, str) and given == "own":
            return self.cut_off
        return Options(min_relevance=given).min_relevance

    def export(
        self,
        file: Place,
        min_relevance: Cut = "own",
        *,
        vectors: bool = False,
        spreadsheet: bool = False,
    ) -> int:
        """Write the matches to a .txt, .csv, .jsonl or .parquet file, and count them.

        For a `spreadsheet`, a .csv file starts with the mark by which Excel knows UTF-8.
        """
        tag = self.tag.name if self.tag else None
        return write_matches(
            self._store, lambda: [(tag, self.matches(min_relevance))], file, vectors, spreadsheet
        )

    def explain(self, image: Name) -> Explanation:
        """The examples, marks, words and learned concepts behind an image's score."""
        [id_] = names.require(self._store, [image])
        row, round_ = self._store.rows.of([id_]).get(id_), self._round()
        if row is None or round_ is None:
            raise NotFoundError(f"The image {id_!r} is not indexed now. Index its folder.")
        if isinstance(round_, FixedRound):
            return of_listed(id_, round_.relevance(row))
        model = round_.snapshot.state.model
        pool = round_.snapshot.candidates.at(round_.snapshot.moments.with_moments(np.array([row])))
        pool = pool.at(top(round_.ranking.score(pool), 1))
        concepts = self._store.models.get(model).summary["concepts"] if model else []
        words = " ".join(filter(None, (self.request.words, self.options.filters.says)))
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

    @property
    def _definition(self) -> Definition:
        if self._defined is None:
            self._defined = define(
                self._store, self.entry, self.options, self.user, recorded=self.recorded
            )
        return self._defined

    def _round(self) -> Round | FixedRound | None:
        """None while the collection has no image."""
        if self._ranked is None and (snapshot := self._context.snapshots.current()):
            if self.entry.text:  # while the encoder and the dictionary load
                self._context.snapshots.meanwhile(snapshot.ranker.get_ready_for_words)
            self._ranked = round_of(self._context, snapshot, self._definition, self.request)
        return self._ranked

    def _listed(self, choose: Callable[[Round | FixedRound], Ranked]) -> Hits:
        return self._hits_of(choose(round_)) if (round_ := self._round()) else Hits()

    def _hits_of(self, ranked: Ranked) -> Hits:
        rows, scores, relevance = ranked
        if not len(rows) or (round_ := self._round()) is None:
            return Hits()
        leads, times = round_.snapshot.moments.lead(rows), round_.snapshot.moments.seconds(rows)
        images = self._store.rows.images(leads)
        boxes = round_.boxes(rows)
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
        folders = self._definition.options.filters.folder
        within = tuple(path for path in image.paths if any(map(path.is_relative_to, folders)))
        return replace(image, paths=within) if within else image

    def _repr_html_(self) -> str:
        return self.hits._repr_html_()

    def __repr__(self) -> str:
        return f"Search({self.id!r}, text={self.entry.text!r}, marks={len(self.entry.marks)})"
