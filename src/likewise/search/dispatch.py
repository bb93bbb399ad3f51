"""What answers a search: a ranking, a list by date, or a class of a labelling."""

from dataclasses import replace

import numpy as np

from likewise.common.arrays import Bools, as_mask, top
from likewise.context import Context
from likewise.errors import NotFoundError
from likewise.learning.clicks import Clicks
from likewise.records.log import TagInfo, is_model
from likewise.retrieval.snapshot import Contents, Snapshot
from likewise.search import filters
from likewise.search.definition import Definition, of_tag
from likewise.search.options import Options, literal_of
from likewise.search.query.building import build_query
from likewise.search.query.reading import RequestReader
from likewise.search.rounds.base import Ranked, ScoredRound
from likewise.search.rounds.fitted import Round
from likewise.search.rounds.fixed_order import FixedRound, in_order
from likewise.search.stored.labelling_fits import LabellingPredictions
from likewise.search.stored.tag_round import TagRound
from likewise.text.request import Request


def request_of(context: Context, definition: Definition) -> Request:
    """Parse the words. A tag reuses its stored parse, so new photos cannot change its meaning."""
    if (fit := definition.fit) and fit.request and fit.literal == definition.literal:
        return Request.of(fit.request)
    understanding = RequestReader(context.store, context.snapshots.contents())
    entry = (definition.entry, *definition.behind)[-1]
    return understanding.read(entry, literal=literal_of(definition.literal))


def round_of(
    context: Context,
    contents: Contents,
    definition: Definition,
    request: Request,
    *,
    filtered: bool = True,
    with_clicks: bool = True,
) -> ScoredRound | FixedRound:
    store, entry, options, tag = context.store, definition.entry, definition.options, definition.tag
    allowed = _allowed(context, contents, options, request) if filtered else None
    visible = contents.visible if allowed is None else contents.visible & allowed
    if tag and tag.labelling:
        return _of_class(context, contents, tag, visible, definition)
    if definition.is_ranked(request):
        if tag:
            return TagRound(context, contents, definition, request, visible)
        snapshot = context.snapshots.at(contents)
        if entry.text:  # while the encoder loads
            context.snapshots.meanwhile(snapshot.ranker.get_ready_for_words)
        clicks = (
            clicks_for(context, snapshot, entry.text) if with_clicks and options.taught else None
        )
        built = build_query(store, context.encoder, snapshot, definition, request, clicks=clicks)
        return Round(definition.search, snapshot, built, allowed, options)
    rows = store.rows.newest_first()
    rows = rows[rows < len(visible)]
    rows = rows[visible[rows]]
    yeses, marked = ([*store.rows.of(ids).values()] for ids in (entry.yes, entry.marks))
    ranked = in_order(rows[~np.isin(rows, marked)])
    return FixedRound(contents, visible, rows[np.isin(rows, yeses)], ranked, options)


def clicks_for(context: Context, snapshot: Snapshot, text: str | None) -> Clicks | None:
    version = snapshot.kept, snapshot.state.generation
    return context.clicks.of(text, snapshot.ranker.model, version) if text else None


def _allowed(
    context: Context, contents: Contents, options: Options, request: Request
) -> Bools | None:
    """The rows that pass the filters, given and typed. None if there are no filters."""
    tag = options.filters.tag
    each = (
        filters.allowed(context.store, contents, options.filters),
        RequestReader(context.store, contents).allowed(request),
        None if tag is None else _tagged(context, contents, tag),
    )
    masks = [mask for mask in each if mask is not None]
    return np.logical_and.reduce(masks) if masks else None


def _tagged(context: Context, contents: Contents, id_: str) -> Bools:
    tag = context.store.tags.of(id_) or context.store.tags.get(id_)  # an import may give a name
    definition = of_tag(context.store, tag.search)
    round_ = round_of(context, contents, definition, request_of(context, definition))
    found = np.r_[round_.wanted().rows, round_.passing(tag.cut).rows]
    return as_mask(contents.moments.lead(found), contents.state.rows)


def passing(
    context: Context, round_: ScoredRound | FixedRound, definition: Definition, cut: float
) -> Ranked:
    """The unmarked matches. A search's are kept, so that each page need not find them all."""
    if not isinstance(round_, Round):
        return round_.passing(cut)
    entry, state = definition.entry, context.store.state()
    rules = repr(replace(definition.options, k=None, min_relevance=None))
    asked = entry.id, tuple(entry.history), is_model(definition.user) and definition.user, rules
    images = round_.contents.state.generation, hash(round_.allowed.tobytes())
    key = *asked, *images, state.learned, state.marks, cut
    return round_.snapshot.kept.matches.get(key, lambda: round_.passing(cut))


def _of_class(
    context: Context, contents: Contents, tag: TagInfo, visible: Bools, definition: Definition
) -> FixedRound:
    logged = context.store.labellings.get(str(tag.labelling))
    if (id_ := logged.owners.get(tag.search)) in (None, logged.id):
        raise NotFoundError(f"{tag.name!r} is no class of a labelling now.")
    sorting = LabellingPredictions(context, contents, logged, definition.user)
    visible, said = visible & sorting.allowed, sorting.taught
    yeses = np.array([row for row, its in said.items() if its.label == id_ and visible[row]], int)
    denied = np.array([row for row, its in said.items() if id_ in its.denied], int)
    rows = np.flatnonzero(visible & sorting.unlabelled(said) & ~as_mask(denied, len(visible)))
    chances = sorting.of_class(str(id_))[rows] if len(rows) else np.zeros(0)
    ranked = Ranked(rows, chances, chances).at(top(chances, len(rows)))
    return FixedRound(contents, visible, yeses, ranked, definition.options)
