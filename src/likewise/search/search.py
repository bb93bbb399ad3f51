"""One person's query, with all its rounds of marks."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Self

from likewise.browsing import export_pictures
from likewise.common import limits
from likewise.common.arguments import Name, Place, as_count, as_list, as_name, as_user
from likewise.context import Context
from likewise.errors import LikewiseError, NotAllowedError
from likewise.learning.memory import Taught, as_taught
from likewise.records.hit_list import Hits
from likewise.records.log import Answers, LoggedSearch, Mark, TagInfo, is_model
from likewise.records.results import FilteredOut, Hit, MatchCount, Part, Remaining
from likewise.search import filters
from likewise.search.definition import Definition, define
from likewise.search.explanation import Explanation, explain
from likewise.search.marking import Marked, checked_ranks, checked_time, read_marks
from likewise.search.options import Cut, Options, cut_of
from likewise.search.results import Results
from likewise.store import names
from likewise.text.request import Request

LIST_REMEMBERED = 1000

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
        self._current: Results | None = None

    @classmethod
    def _of_tag(
        cls, context: Context, id_: str, user: str | None, changes: Mapping[str, object]
    ) -> Self:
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

    def with_options(self, **options: object) -> Self:
        """The same query and marks, with other options: those of `search`, from `k` on."""
        changed = filters.read(self._store, self.options.flat(), options)
        return type(self)(self._context, self.entry, changed, self.user, recorded=self.recorded)

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def model(self) -> int | None:
        """The version of the model behind `hits`."""
        round_ = None if self.options.limit == 0 else self._results.round
        return round_.model if round_ else self._store.state().model

    @property
    def request(self) -> Request:
        """How its words were read. A tag's name stands for that tag's own words."""
        return self._results.request

    @property
    def hits(self) -> Hits:
        """The best images, without the examples and those that are marked."""
        return self._results.hits

    @property
    def remaining(self) -> Remaining:
        """How many wanted images are not yet marked in this search."""
        return self._results.remaining

    @property
    def nothing_fits(self) -> bool:
        """Whether the hits are probably only the nearest misses."""
        return self._results.nothing_fits

    @property
    def filtered_out(self) -> FilteredOut | None:
        """If it has filters and no match: those filters, and how many would match without them."""
        return self._results.filtered_out

    @property
    def unknown(self) -> list[str]:
        """Those of the names in `among` that the collection lacks."""
        return self._store.rows.lacking(self.options.filters.among or ())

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

    @property
    def with_tag(self) -> LoggedSearch:
        """Its `entry`, holding also the marks of the tag whose name it asks for."""
        tag = self._definition.taught_tag
        return self.entry.holding(self._store.searches.get(tag).history) if tag else self.entry

    def passing(self, ids: Iterable[str]) -> list[str]:
        """Those of the images that are there now, and pass the filters."""
        ids, allowed = list(map(as_name, as_list(ids))), self._results.allowed
        rows = self._store.rows.of(filter(limits.is_text, ids))
        return [
            id_ for id_ in ids if rows.get(id_, len(allowed)) < len(allowed) and allowed[rows[id_]]
        ]

    @property
    def taught(self) -> Taught:
        """Whose earlier marks it used. It is false if there are none."""
        round_, named = self._results.round, self._definition.named
        if round_ is None or named is None:
            return round_.taught if round_ else Taught()
        teaches = self.recorded and named == self._definition.tag and not named.deleted
        return replace(round_.taught, tag=named.name, teaches=teaches)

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
        answers, boxes = read_marks(self._store, yes, no, clear)
        user = self.user if user is None else limits.checked_text(user, "user's name")
        ranks = self._ranks_shown() if ranks is None else checked_ranks(ranks)
        given = Answers(answers, user, ranks, boxes, checked_time(when))
        if self.recorded:
            tag = self.tag
            self._go_on(self._store.searches.mark(self.id, given, self._definition.taught_tag))
            if tag and tag.labelling:  # a yes for one class takes the place of a yes for another
                yeses = {image: tag.search for image, wanted in answers.items() if wanted}
                self._store.labellings.label(tag.labelling, yeses, user, given.when)
        else:
            self._hold(self.entry.news(given))
        for mark in self.entry.standing if None in answers.values() else ():
            if mark.user != user and answers.get(mark.image, True) is None:
                logger.warning("The mark by %s on %s stays.", mark.user or "someone", mark.image)

    def _ranks_shown(self) -> dict[str, int]:
        hits = self._current and self._current.shown
        ids = [hit.id for hit in hits] if hits else self.shown
        return {image: rank for rank, image in enumerate(ids, 1)}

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
        return self.with_tag.proposed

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
        self.entry, self._current = entry, None

    def suggest(self, k: int = 10) -> Hits:
        """The images to mark next: they find the rest, and settle the border."""
        return self._results.suggestions(Options(k=k).k or 0)

    def borderline(self, k: int = 4) -> Hits:
        """Unmarked images on either side of the cut-off. Empty unless the border is in doubt."""
        return self._results.borderline(as_count("k", k))

    def matches(self, min_relevance: Cut = "own", *, offset: int = 0, k: int | None = None) -> Hits:
        """The yes marks and the examples, and then every unmarked image that is this likely.

        With None, only the yes marks. `offset` and `k` take a page of them.
        """
        cut, start = cut_of(min_relevance, self.cut_off), as_count("offset", offset)
        return self._results.matches(cut, start, None if k is None else start + as_count("k", k))

    def count_matches(self, min_relevance: Cut = "own") -> MatchCount:
        """As many as `matches` gives, without making a hit of each."""
        return self._results.count_matches(cut_of(min_relevance, self.cut_off))

    def export(
        self,
        file: Place,
        min_relevance: Cut = "own",
        *,
        vectors: bool = False,
        spreadsheet: bool = False,
    ) -> int:
        """Write the matches to a .txt, .csv, .jsonl or .parquet file, and count them.

        A .zip file or a new folder gets the pictures, and a table of their captions and credits.
        For a `spreadsheet`, a .csv file starts with the mark by which Excel knows UTF-8.
        """
        tag = self.tag.name if self.tag else None
        return export_pictures.export(
            self._context, lambda: [(tag, self.matches(min_relevance))], file, vectors, spreadsheet
        )

    def explain(self, image: Name) -> Explanation:
        """The examples, marks, words and learned concepts behind an image's score."""
        [id_] = names.require(self._store, [image])
        asked = self.request.words, *self.request.places, self.options.filters.says
        return explain(self._store, self._results.round, id_, " ".join(filter(None, asked)))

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
    def _results(self) -> Results:
        if self._current is None:
            entry, recorded = self.entry, self.recorded
            definition = define(self._store, entry, self.options, self.user, recorded=recorded)
            if self.options.taught and not (definition.tag or self.options.literal):
                taught = as_taught(self._store, definition.entry, self.options.without)
                definition = definition._replace(entry=taught)
            self._current = Results(self._context, definition, entry.marks)
        return self._current

    @property
    def _definition(self) -> Definition:
        return self._results.definition

    def _repr_html_(self) -> str:
        return self.hits._repr_html_()

    def __repr__(self) -> str:
        return f"Search({self.id!r}, text={self.entry.text!r}, marks={len(self.entry.marks)})"
