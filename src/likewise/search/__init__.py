"""One person's query, with all its rounds of marks."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Any

from likewise import limits
from likewise.catalogue import Catalogue, names
from likewise.errors import LikewiseError, NotFoundError
from likewise.search.explanation import Explanation, explain
from likewise.search.hit import Hit
from likewise.search.options import Options
from likewise.search.round import Round
from likewise.store.searches import LoggedSearch

__all__ = ["Hit", "Search"]

LIST_REMEMBERED = 1000


class Search:
    """Made by `Collection.search` and `Collection.resume`."""

    def __init__(
        self, catalogue: Catalogue, entry: LoggedSearch, options: Options, *, recorded: bool
    ) -> None:
        self._catalogue, self.options, self.recorded = catalogue, options, recorded
        #: The query and its marks, as the log holds them.
        self.entry = entry

    @classmethod
    def begin(
        cls, catalogue: Catalogue, entry: LoggedSearch, options: Options, *, record: bool
    ) -> "Search":
        search = cls(catalogue, entry, options, recorded=record)
        entry.shown = [hit.id for hit in search.hits[:LIST_REMEMBERED]]
        entry.options, entry.model = asdict(options), search.model
        if record:
            catalogue.store.searches.add(entry)
        return search

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def model(self) -> int | None:
        """The version of the model behind `hits`."""
        return self._round.view.state.model

    @cached_property
    def hits(self) -> list[Hit]:
        """The best images, without the examples and those that are marked."""
        return self._round.hits()

    @cached_property
    def _round(self) -> Round:
        return Round(self._catalogue, self.entry, self.options, recorded=self.recorded)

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
        verdicts: dict[str, bool | None] = {}
        for wanted, items in ((True, yes), (False, no), (None, clear)):
            items = names.as_list(items)
            limits.at_most(len(items), limits.MARKS_PER_SEARCH, "marks in one search")
            for image in names.require(self._catalogue.store, items):
                if verdicts.setdefault(image, wanted) is not wanted:
                    raise LikewiseError(f"The image {image!r} got two different marks. Give one.")
        user = self.entry.user if user is None else limits.checked_text(user, "user's name")
        if ranks is None:
            shown = [hit.id for hit in self.hits] if "hits" in vars(self) else self.entry.shown
            ranks = {image: rank for rank, image in enumerate(shown, 1)}
        if self.recorded:
            self.entry = self._catalogue.store.searches.mark(self.id, verdicts, user, ranks)
        else:
            self.entry.add_round(verdicts, user, ranks)
        for stale in ("hits", "_round"):
            vars(self).pop(stale, None)

    def suggest(self, k: int = 10) -> list[Hit]:
        """The images whose marks would teach this search most."""
        return self._round.suggestions(Options(k=k).k or 0)

    def explain(self, image: names.Name) -> Explanation:
        """The examples, marks, words and learned concepts behind an image's score."""
        [id_] = names.require(self._catalogue.store, [image])
        row = self._catalogue.store.images.rows([id_]).get(id_)
        if row is None or not self._round.view.count:
            raise NotFoundError(f"The image {id_!r} is not indexed now. Index its folder.")
        return explain(self._catalogue.store, self._round, id_, row)

    def remember_list(self) -> None:
        """Store today's hits as the last list, by whose numbers another process can mark."""
        self.entry.shown = [hit.id for hit in self.hits[:LIST_REMEMBERED]]
        if self.recorded:
            self._catalogue.store.searches.show(self.id, self.entry.shown)

    def __repr__(self) -> str:
        return f"Search({self.id!r}, text={self.entry.text!r}, marks={len(self.entry.marks)})"
