"""One person's query, with all its rounds of marks."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Self

from likewise import limits
from likewise.arguments import Name, as_list
from likewise.errors import LikewiseError, NotFoundError
from likewise.indexing.active import ActiveEncoder
from likewise.records import Hit, LoggedSearch
from likewise.search.explanation import Explanation
from likewise.search.options import Options
from likewise.search.round import Round
from likewise.search.snapshot import Snapshots
from likewise.store import Store, names

LIST_REMEMBERED = 1000


class Search:
    """Made by `Collection.search` and `Collection.resume`."""

    def __init__(
        self,
        store: Store,
        encoder: ActiveEncoder,
        snapshots: Snapshots,
        entry: LoggedSearch,
        options: Options,
        *,
        recorded: bool,
    ) -> None:
        self._store, self._encoder, self._snapshots = store, encoder, snapshots
        self.options, self.recorded = options, recorded
        #: The query and its marks, as the log holds them.
        self.entry = entry
        # Nothing is ranked until it is asked for.
        self._hits: list[Hit] | None = None
        self._ranked: Round | None = None

    def begin(self) -> Self:
        """Rank a new search for the first time, and put it in the log if it is to be recorded."""
        entry = self.entry
        entry.shown = [hit.id for hit in self.hits[:LIST_REMEMBERED]]
        entry.options, entry.model = asdict(self.options), self.model
        if self.recorded:
            self._store.searches.add(entry)
        return self

    def with_options(self, **options: Any) -> "Search":
        """The same query and marks, with other options: those of `search`, from `k` on."""
        parts = self._store, self._encoder, self._snapshots, self.entry
        changed = Options.resumed(asdict(self.options), options)
        return Search(*parts, changed, recorded=self.recorded)

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def model(self) -> int | None:
        """The version of the model behind `hits`."""
        round_ = None if self.options.limit == 0 else self._round()
        return round_.model if round_ else self._store.state().model

    @property
    def hits(self) -> list[Hit]:
        """The best images, without the examples and those that are marked."""
        if self._hits is None:
            round_ = None if self.options.limit == 0 else self._round()
            self._hits = round_.hits() if round_ else []
        return self._hits

    def _round(self) -> Round | None:
        """None while the collection has no image."""
        if self._ranked is not None:
            return self._ranked
        entry, text = self.entry, None
        if entry.text and (self._encoder().reads_text or not (entry.like or entry.history)):
            # Only a search that goes on is worth a write: its words will be needed again.
            keep = self.recorded and bool(entry.history)
            text = self._encoder.phrases([entry.text], keep=keep)[entry.text]
        if snapshot := self._snapshots.current():
            self._ranked = Round(self._store, snapshot, entry, text, self.options)
        return self._ranked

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

        `user` is who marks, if not who searched. `ranks` says where each image was shown, if not
        in the last list.
        """
        answers: dict[str, bool | None] = {}
        for wanted, items in ((True, yes), (False, no), (None, clear)):
            items = as_list(items)
            limits.at_most(len(items), limits.MARKS_PER_SEARCH, "marks in one search")
            for image in names.require(self._store, items):
                if answers.setdefault(image, wanted) is not wanted:
                    raise LikewiseError(f"The image {image!r} got two different marks. Give one.")
        user = self.entry.user if user is None else limits.checked_text(user, "user's name")
        if ranks is None:
            shown = [hit.id for hit in self._hits] if self._hits else self.entry.shown
            ranks = {image: rank for rank, image in enumerate(shown, 1)}
        if self.recorded:
            self.entry = self._store.searches.mark(self.id, answers, user, ranks)
        else:
            self.entry.add_round(answers, user, ranks)
        self._hits = self._ranked = None

    def suggest(self, k: int = 10) -> list[Hit]:
        """The images whose marks would teach this search most."""
        count, round_ = Options(k=k).k or 0, self._round()
        return round_.suggestions(count) if round_ else []

    def explain(self, image: Name) -> Explanation:
        """The examples, marks, words and learned concepts behind an image's score."""
        [id_] = names.require(self._store, [image])
        known, vectors = self._store.rows.vectors([id_])
        if not known or (round_ := self._round()) is None:
            raise NotFoundError(f"The image {id_!r} is not indexed now. Index its folder.")
        return round_.explain(id_, vectors[0])

    def remember_list(self) -> None:
        """Store today's hits as the last list, by whose numbers another process can mark."""
        self.entry.shown = [hit.id for hit in self.hits[:LIST_REMEMBERED]]
        if self.recorded:
            self._store.searches.show(self.id, self.entry.shown)

    def __repr__(self) -> str:
        return f"Search({self.id!r}, text={self.entry.text!r}, marks={len(self.entry.marks)})"
