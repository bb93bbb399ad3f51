"""Start a search from what a caller gives, or go on with one that the log holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Self, TypeVar

from likewise.common import limits
from likewise.common.arguments import as_few, as_user
from likewise.context import Context
from likewise.errors import LikewiseError
from likewise.records.filters import Filters
from likewise.records.log import LoggedSearch, is_model, new_id
from likewise.retrieval.examples import Given, to_examples
from likewise.search import filters
from likewise.search.options import NAMES, Options
from likewise.search.query.reading import RequestReader
from likewise.search.search import BaseSearch
from likewise.store import Store

S = TypeVar("S", bound=BaseSearch)


@dataclass(frozen=True)
class NewSearch:
    """All that `Collection.search` was given, checked."""

    text: str | None
    like: list[Given]
    unlike: list[Given]
    user: str | None
    record: bool
    options: Options

    @classmethod
    def of(cls, store: Store, given: Mapping[str, Any]) -> Self:
        """`given` has the arguments by their names."""
        if (text := given["text"]) is not None:
            text = limits.checked_text(text, "query", limits.TEXT_CHARACTERS).strip() or None
        like, unlike = (as_few(given[k], limits.EXAMPLES, "examples") for k in ("like", "unlike"))
        today = date.today() if given["today"] is None else given["today"]
        options = filters.read(store, {}, {name: given[name] for name in NAMES} | {"today": today})
        if not (text or like):
            text = options.filters.says
        if not (text or like or unlike or options.without) and options.filters == Filters():
            raise LikewiseError(
                "There is nothing to search for. Give words, an example or a filter."
            )
        return cls(text, like, unlike, as_user(given["user"]), given["record"], options)


def start(kind: type[S], context: Context, new: NewSearch) -> S:
    store, encoder = context.store, context.encoder
    text, user, options = new.text, new.user, new.options
    named = store.tags.meant_by(text, user) if text else None
    entry = LoggedSearch(new_id(), user, text=text, tag=named and named.search)
    entry.options = options.flat()
    entry.like, entry.unlike = (
        to_examples(store, encoder, side) for side in (new.like, new.unlike)
    )
    search = kind(context, entry, options, user, recorded=new.record)
    if not encoder().reads_text:
        _require_meaning(context, search, is_tag_name=bool(named and options.taught))
    elif text and not named and options.limit != 0:
        context.snapshots.meanwhile(encoder().load_text)
    return search.begin()


def resume(
    kind: type[S], context: Context, id_: str, user: str | None, changes: Mapping[str, object]
) -> S:
    """Without a `user`, its owner goes on. Nobody becomes a model by taking up a model's tag."""
    entry = context.store.searches.get(id_)
    is_shared = is_model(entry.user) and context.store.tags.of(entry.id)
    user = (None if is_shared else entry.user) if user is None else as_user(user)
    options = filters.read(context.store, entry.options, changes)
    return kind(context, entry, options, user, recorded=True)


def _require_meaning(context: Context, search: BaseSearch, *, is_tag_name: bool) -> None:
    """To an encoder that reads no words, they mean only a tag, a description or writing.

    Alone, they may also have marks or clicks. If they have none, their ranking says so.
    """
    request, is_alone = search.request, not (search.entry.like or search.entry.unlike)
    typed = () if is_tag_name else (*[request.words] * (not is_alone), *request.without)
    known = RequestReader(context.store, context.snapshots.contents())
    if not all(map(known.can_find, filter(None, (*typed, search.options.without)))):
        context.encoder().require_text()
