"""Start a search from what a caller gives, or go on with one that the log holds."""

from collections.abc import Mapping
from datetime import date

from likewise import limits
from likewise.arguments import as_few, as_user
from likewise.errors import LikewiseError
from likewise.filters import Filters
from likewise.logged import LoggedSearch, is_model, new_id
from likewise.search import filters
from likewise.search.context import Context
from likewise.search.examples import Givens, to_examples
from likewise.search.tags import Search
from likewise.search.understanding import Understanding


def start(
    context: Context,
    text: str | None,
    like: Givens,
    unlike: Givens,
    user: str | None,
    given: Mapping[str, object],
    *,
    record: bool,
) -> Search:
    """As `Collection.search`, whose options are `given` by name."""
    store, encoder = context.store, context.encoder
    given = {**given, "today": date.today() if given.get("today") is None else given["today"]}
    if text is not None:
        text = limits.checked_text(text, "query", limits.TEXT_CHARACTERS).strip() or None
    like, unlike = (as_few(side, limits.EXAMPLES, "examples") for side in (like, unlike))
    user, options = as_user(user), filters.read(store, {}, given)
    if not (text or like):
        text = options.filters.says
    if not (text or like or unlike or options.without) and options.filters == Filters():
        raise LikewiseError("There is nothing to search for. Give words, an example or a filter.")
    named = store.tags.meant_by(text, user) if text else None
    entry = LoggedSearch(new_id(), user, text=text, tag=named and named.search)
    entry.options = options.flat()
    entry.like, entry.unlike = (to_examples(store, encoder, side) for side in (like, unlike))
    search = Search(context, entry, options, user, recorded=record)
    if not encoder().reads_text:
        _require_meaning(context, search, is_tag_name=bool(named and options.taught))
    elif text and not named and options.limit != 0:
        context.snapshots.meanwhile(encoder().load_text)
    return search.begin()


def resume(context: Context, id_: str, user: str | None, changes: Mapping[str, object]) -> Search:
    """Without a `user`, its owner goes on. Nobody becomes a model by taking up a model's tag."""
    entry = context.store.searches.get(id_)
    is_shared = is_model(entry.user) and context.store.tags.of(entry.id)
    user = (None if is_shared else entry.user) if user is None else as_user(user)
    options = filters.read(context.store, entry.options, changes)
    return Search(context, entry, options, user, recorded=True)


def _require_meaning(context: Context, search: Search, *, is_tag_name: bool) -> None:
    """To an encoder that reads no words, they mean only a tag, a description or writing.

    Alone, they may also have marks or clicks. If they have none, their ranking says so.
    """
    request, is_alone = search.request, not (search.entry.like or search.entry.unlike)
    typed = () if is_tag_name else (*[request.words] * (not is_alone), *request.without)
    known = Understanding(context.store, context.snapshots.contents())
    if not all(map(known.can_find, filter(None, (*typed, search.options.without)))):
        context.encoder().require_text()
