"""What answers a search: a ranking, a list by date, or a class of a labelling."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from likewise.arrays import Bools, as_mask, top
from likewise.errors import NotFoundError
from likewise.filters import Filters
from likewise.logged import TagInfo, is_model
from likewise.search import filters
from likewise.search.context import Context
from likewise.search.definition import Definition, define
from likewise.search.fixed_round import FixedRound, in_order
from likewise.search.options import Options, literal_of
from likewise.search.queries import build_query
from likewise.search.round import Ranked, Round
from likewise.search.snapshot import Snapshot
from likewise.search.understanding import Understanding
from likewise.text.request import Request


def request_of(context: Context, definition: Definition) -> Request:
    """A tag's name stands for that tag's own words."""
    behind = definition.behind
    literal = behind[-1].options.get("literal") if behind else definition.options.literal
    understanding = Understanding(context.store, context.snapshots.contents())
    return understanding.read((definition.entry, *behind)[-1], literal=literal_of(literal))


def round_of(
    context: Context,
    snapshot: Snapshot,
    definition: Definition,
    request: Request,
    *,
    filtered: bool = True,
) -> Round | FixedRound:
    store, entry, options, tag = context.store, definition.entry, definition.options, definition.tag
    allowed = _allowed(context, snapshot, options, request) if filtered else None
    visible = snapshot.visible if allowed is None else snapshot.visible & allowed
    if tag and tag.labelling:
        return _of_class(context, snapshot, tag, visible, definition)
    pictures = (one.like or one.unlike for one in (entry, *definition.behind))
    aims = *pictures, request.words, request.writing, request.without, options.without
    # An imported search may have nothing but marks.
    if any(aims) or (options.filters == Filters() and not request.filters):
        built = build_query(store, context.encoder, snapshot, definition, request)
        return Round(definition.search, snapshot, built, allowed, options)
    rows = store.rows.newest_first()
    rows = rows[rows < len(visible)]
    rows = rows[visible[rows]]
    yeses, marked = ([*store.rows.of(ids).values()] for ids in (entry.yes, entry.marks))
    ranked = in_order(rows[~np.isin(rows, marked)])
    return FixedRound(snapshot, visible, rows[np.isin(rows, yeses)], ranked, options)


def _allowed(
    context: Context, snapshot: Snapshot, options: Options, request: Request
) -> Bools | None:
    """The rows that pass the filters, given and typed. None if there are no filters."""
    tag = options.filters.tag
    each = (
        filters.allowed(context.store, snapshot, options.filters),
        Understanding(context.store, snapshot.contents).allowed(request),
        None if tag is None else _tagged(context, snapshot, tag),
    )
    masks = [mask for mask in each if mask is not None]
    return np.logical_and.reduce(masks) if masks else None


def _tagged(context: Context, snapshot: Snapshot, id_: str) -> Bools:
    store = context.store
    tag = store.tags.of(id_) or store.tags.get(id_)  # an import may give a name
    entry = store.searches.get(tag.search)
    options = replace(Options.resumed(entry.options, {}), k=None, min_relevance=None)
    definition = define(store, entry, options, None, recorded=True)

    def rows() -> Bools:
        round_ = round_of(context, snapshot, definition, request_of(context, definition))
        found = np.r_[round_.wanted().rows, passing(context, round_, definition, tag.cut).rows]
        return as_mask(snapshot.moments.lead(found), snapshot.state.rows)

    return snapshot.kept.matches.get(_version(context, snapshot, definition), rows)


def passing(
    context: Context, round_: Round | FixedRound, definition: Definition, cut: float
) -> Ranked:
    """The unmarked matches. They are kept, so that each page of them need not find them all."""
    key = _version(context, round_.snapshot, definition), cut
    return round_.snapshot.kept.matches.get(key, lambda: round_.passing(cut))


def _version(context: Context, snapshot: Snapshot, definition: Definition) -> Hashable:
    """Changes whenever the matches may. Marks in other searches do not move a plain tag's."""
    entry, options, tag = definition.entry, definition.options, definition.tag
    state, is_apart = context.store.state(), tag and not (tag.labelling or options.filters.tag)
    log = state.learned, None if is_apart else state.marks
    others = context.store.tags.all() if options.filters.tag or (tag and tag.labelling) else tag
    rules = repr((replace(options, k=None, min_relevance=None), others))
    return (
        snapshot.state.generation,
        log,
        entry.id,
        tuple(entry.history),
        rules,
        is_model(definition.user) and definition.user,
    )


def _of_class(
    context: Context, snapshot: Snapshot, tag: TagInfo, visible: Bools, definition: Definition
) -> FixedRound:
    from likewise.search.sorting import Sorting  # which needs SciPy, as few searches do

    logged = context.store.labellings.get(str(tag.labelling))
    if (id_ := logged.owners.get(tag.search)) in (None, logged.id):
        raise NotFoundError(f"{tag.name!r} is no class of a labelling now.")
    sorting = Sorting(context.store, context.encoder, snapshot, logged, definition.user)
    visible, said = visible & sorting.allowed, sorting.taught
    yeses = np.array([row for row, its in said.items() if its.label == id_ and visible[row]], int)
    denied = np.array([row for row, its in said.items() if id_ in its.denied], int)
    rows = np.flatnonzero(visible & sorting.unlabelled(said) & ~as_mask(denied, len(visible)))
    chances = sorting.of_class(str(id_))[rows] if len(rows) else np.zeros(0)
    ranked = Ranked(rows, chances, chances).at(top(chances, len(rows)))
    return FixedRound(snapshot, visible, yeses, ranked, definition.options)
