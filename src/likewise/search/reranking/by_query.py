"""Score another engine's list by its query: the words, memory, the model, its order and clicks."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from likewise.common import limits
from likewise.common.arguments import as_user
from likewise.common.arrays import Floats, Ints, logit, looked_up, unit
from likewise.context import Context
from likewise.errors import NothingToRankByError
from likewise.ranking.images.parts import Codes, present
from likewise.ranking.lists.clicks import odds_in_list
from likewise.ranking.query import Query
from likewise.ranking.ranker import Ranker
from likewise.records.log import Example, LoggedSearch, outside_vector
from likewise.retrieval.examples import Givens, to_examples
from likewise.retrieval.snapshot import Snapshot
from likewise.search.definition import Definition, define
from likewise.search.dispatch import clicks_for, request_of, round_of
from likewise.search.options import Options
from likewise.search.rounds.fixed_order import FixedRound
from likewise.store.log.query_keys import of_example

#: The log odds of an image that has been marked yes in a tag, or else no.
MARKED = 20.0


class ListQuery(NamedTuple):
    text: str | None
    like: list[Example]
    user: str | None

    @classmethod
    def of(cls, context: Context, text: str | None, like: Givens, user: str | None) -> Self | None:
        if text is not None:
            text = limits.checked_text(text, "query", limits.TEXT_CHARACTERS).strip() or None
        query = cls(text, to_examples(context.store, context.encoder, like), as_user(user))
        return query if query.text or query.like else None


class Listed(NamedTuple):
    """The items that have a vector, in the engine's order."""

    ids: list[str]
    #: OUTSIDE for a file that is not in the collection.
    rows: Ints
    vectors: Floats
    parts: Codes | None


#: Gives the log odds that items are what the query asks for. None if the query says nothing.
Judge = Callable[[Listed], Floats] | None


def odds_by_query(context: Context, query: ListQuery, items: Listed) -> Floats:
    if (snapshot := context.snapshots.current()) is None:
        return _without_a_collection(context, query, items)
    judge = _judge(context, snapshot, query)
    looks = unit(snapshot.ranker.model.centred(items.vectors))
    clicks = clicks_for(context, snapshot, query.text)
    cues = clicks.cues(items.ids, looks) if clicks else None
    return odds_in_list(looks, judge and judge(items), cues)


def _judge(context: Context, snapshot: Snapshot, query: ListQuery) -> Judge:
    """A fit is kept until the marks or the images change. Visitors without marks share it."""
    store, (text, like, user) = context.store, query
    named = store.tags.meant_by(text, user) if text else None
    marks, has_searched = store.searches.version(user)
    user = user if has_searched else None

    def fit() -> Judge:
        entry = LoggedSearch("", user, text=text, like=like, tag=named and named.search)
        return _fitted(context, snapshot, define(store, entry, Options(k=1), user, recorded=False))

    key = text, tuple(map(of_example, like)), user, marks, snapshot.state.generation
    return fit() if named else snapshot.kept.judges.get(key, fit)


def _fitted(context: Context, snapshot: Snapshot, definition: Definition) -> Judge:
    """The engine has chosen the items, so no date or place in the words filters them."""
    request = request_of(context, definition)
    try:
        given = context, snapshot.contents, definition, request
        round_ = round_of(*given, filtered=False, with_clicks=False)
    except NothingToRankByError:
        return None
    if isinstance(round_, FixedRound):
        if not (definition.tag and definition.tag.labelling):
            return None
        return lambda items: logit(np.array([round_.relevance(row) for row in items.rows]))
    scorer, marks = round_.scorer, definition.entry.marks
    told = sorted((row, marks[id_].wanted) for id_, row in context.store.rows.of(marks).items())
    rows, signs = np.array([row for row, _ in told]), np.array([2.0 * bool(w) - 1 for _, w in told])

    def judge(items: Listed) -> Floats:
        odds = scorer(scorer.features.pool(items.vectors, items.rows, items.parts))
        return np.where(marked := looked_up(rows, signs, items.rows), MARKED * marked, odds)

    return judge


def _without_a_collection(context: Context, query: ListQuery, items: Listed) -> Floats:
    """Score a list when the collection is empty, with the list itself as the sample."""
    encoder, state, count = context.encoder(), context.store.state(), len(items.ids)
    parts = items.parts if items.parts is not None and present(items.parts).all() else None
    ranker = Ranker(encoder.blank_model(items.vectors), items.vectors, parts)
    width = items.vectors.shape[1]
    examples = [outside_vector(one, state.space, width) for one in query.like]
    told = ranker.pool(np.array(examples, np.float32).reshape(-1, width))
    words = [query.text] if query.text and encoder.reads_text else []
    text = next(iter(context.encoder.texts(words, keep=False).values()), None)
    odds = None
    if text or len(told):
        pool = ranker.pool(items.vectors, np.arange(count), parts)
        asked = Query(told, np.ones(len(told), np.float32), len(told), text=text)
        odds = ranker.fit(asked, pool, np.ones(count, bool))(pool)
    return odds_in_list(unit(ranker.model.centred(items.vectors)), odds, None)
