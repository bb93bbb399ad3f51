"""Build a ranker's `Query` from a logged search, with what memory and clicks add."""

from collections.abc import Container, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Bools
from likewise.errors import NothingToRankByError
from likewise.indexing.active_encoder import ActiveEncoder
from likewise.learning import memory
from likewise.learning.clicks import Clicks
from likewise.ranking.images.pool import OUTSIDE, Pool
from likewise.ranking.query import Query, Text
from likewise.records.log import Example, LoggedSearch, id_of, ids_in, outside_of
from likewise.records.results import Box
from likewise.retrieval.snapshot import Contents, Snapshot
from likewise.retrieval.text_lookup import TextLookup
from likewise.retrieval.writing_lookup import Quoted
from likewise.search.definition import Definition
from likewise.search.query.clauses import Clauses
from likewise.store import Store
from likewise.store.examples import outside_vectors
from likewise.text.request import Request

WeightedExamples = list[tuple[Example, float]]
FAINT = 1e-3  # the weight of a mark that is to count for nothing


class BuiltQuery(NamedTuple):
    query: Query
    #: What each of the query's images is.
    sources: list[Example]
    #: The rows that are visible, and neither an example nor marked.
    unmarked: Bools
    taught: memory.Taught
    #: The lines of writing in each row that hold any of the words.
    lines: dict[int, Quoted]
    #: The ids of all the other searches whose marks it has weighed.
    searches: list[str]


def build_query(
    store: Store,
    encoder: ActiveEncoder,
    snapshot: Snapshot,
    definition: Definition,
    request: Request,
    trust: Mapping[str, float] | None = None,
    clicks: Clicks | None = None,
) -> BuiltQuery:
    """`trust` takes the place of what the last `learn` made of each user."""
    entry, options, behind = definition.entry, definition.options, definition.behind
    tag, named = definition.tag, definition.named

    def pool_of(told: WeightedExamples) -> tuple[WeightedExamples, Pool]:
        """Those of the images that have a vector, in their order."""
        sources = [source for source, _ in told]
        rows = store.rows.of(ids_in(sources))
        rows = {id_: row for id_, row in rows.items() if row < snapshot.state.rows}
        inside = [n for n, source in enumerate(sources) if id_of(source) in rows]
        rest = sorted({*range(len(sources))} - {*inside})
        vectors = outside_vectors(store, snapshot.state, [sources[n] for n in rest])
        outside = {n: vector for n, vector in zip(rest, vectors, strict=True) if vector is not None}
        pool = snapshot.candidates.at(np.array([rows[id_of(sources[n])] for n in inside], int))
        if outside:
            pool = pool.plus(snapshot.ranker.pool(np.array(list(outside.values()))))
        places = [*inside, *outside]
        return [told[n] for n in sorted(places)], pool.at(np.argsort(places).astype(int))

    marks, without = entry.marks, options.without
    own, pool = pool_of(
        _examples(entry, marks) + [(i, 1 if m.wanted else -1) for i, m in marks.items()]
    )
    examples = sum(id_of(source) not in marks for source, _ in own)
    unmarked = snapshot.visible.copy()
    unmarked[pool.rows[pool.rows != OUTSIDE]] = False

    recalled: WeightedExamples = []
    used = memory.Taught()
    heard, heard_from = tag.heard if tag else None, [one.id for one in behind]
    if options.taught and (said := memory.earlier_marks(store, entry, behind, without, heard)):
        spoken = dict.fromkeys(image for one in said for image in one.verdicts)
        for source, _ in own:
            spoken.pop(id_of(source), None)
        others, theirs = pool_of([(image, 0) for image in spoken])
        places = {id_of(one): n for n, (one, _) in enumerate(own + others) if id_of(one)}
        likeness = snapshot.ranker.likeness
        verdicts = np.array([verdict for _, verdict in own + others], np.float32)
        looks = likeness.looks(pool.plus(theirs))
        user = None if tag else entry.user  # a tag is the same for everyone
        trust = store.models.trust() if trust is None else trust
        found = memory.recall(said, places, looks, verdicts, user, trust, likeness.nearness)
        heard_from += {one.search.id for one in said}
        recalled, used = list(found.verdicts.items()), found.taught
        pool = pool.plus(theirs.at(np.array([places[i] - len(own) for i in found.verdicts], int)))
        outside = found.examples
    else:
        outside = []
    if clicks and not (entry.like or without):  # with those, the words ask for something else
        marked = {id_of(source) for source, _ in own + recalled}
        clicked, theirs = pool_of([one for one in clicks.verdicts.items() if one[0] not in marked])
        recalled, pool = recalled + clicked, pool.plus(theirs)
        used = replace(used, visits=clicks.visits * bool(clicked))
    for tagged in behind:
        outside += [one for one in _examples(tagged, ()) if not id_of(one[0])]
        without = without or tagged.options.get("without")
    if outside := [one for one in outside if one[0] not in entry.like]:
        outside, theirs = pool_of(outside)
        recalled, pool = recalled + outside, pool.plus(theirs)

    # Only a search that goes on is worth a write: its words will be needed again.
    keep = bool(tag or named) or (definition.recorded and bool(entry.history))

    def text_of(phrase: str | None, *, is_needed: bool = False) -> Text | None:
        if not phrase or not (encoder().reads_text or is_needed):
            return None
        return encoder.texts([phrase], keep=keep)[phrase]

    told, texts = own + recalled, TextLookup(store, snapshot.contents)
    unwanted = [*filter(None, [without]), *request.without]
    asked = Clauses.of(snapshot, texts, request, unwanted, text_of, has_pictures=bool(told))
    if not (told or asked.has_aim):
        whose = f"the tag {tag.name!r}" if tag else "this search"
        raise NothingToRankByError(
            f"Nothing is left of the examples of {whose}: they have left the collection, or come "
            "from another encoder. Mark some images yes, or search again with the pictures."
        )
    verdicts = np.array([verdict for _, verdict in told], np.float32)
    standing = (marks.get(id_of(source)) for source, _ in own)
    boxes = {place: mark.box for place, mark in enumerate(standing) if mark and mark.box}
    query = Query(pool, verdicts, examples, len(recalled), user=entry.user, boxes=boxes)
    query = asked.added_to(replace(query, origins=origins(store, snapshot.contents, entry)))
    query, unmarked = _at_best_moments(snapshot, query), snapshot.moments.spread(unmarked)
    return BuiltQuery(
        query, [source for source, _ in told], unmarked, used, texts.lines, heard_from
    )


def origins(store: Store, contents: Contents, entry: LoggedSearch) -> dict[int, Box]:
    """The box of each example that was cut from an image of the collection, by that image's row."""
    cut = {e["image"]: e["box"] for e in outside_of(entry.like) if "box" in e}
    rows = store.rows.of(cut) if cut else {}
    return {row: tuple(cut[image]) for image, row in rows.items() if row < contents.state.rows}


def _at_best_moments(snapshot: Snapshot, query: Query) -> Query:
    """A mark on a video is about the moment that best fits all else that the search knows."""
    told, moments = query.images, snapshot.moments
    is_video = np.isin(told.rows, moments.leads) & (np.arange(len(told)) >= query.examples)
    if not is_video.any():
        return query
    faint = replace(query, verdicts=query.verdicts * np.where(is_video, FAINT, 1).astype("f4"))
    videos = told.rows[is_video]
    frames = snapshot.candidates.at(moments.with_moments(videos))
    score = snapshot.ranker.fit(faint, frames, np.ones(len(frames), bool))
    best = frames.at(~moments.outshone(frames.rows, score(frames)))
    place_of = {lead: len(told) + n for n, lead in enumerate(moments.lead(best.rows).tolist())}
    places = np.arange(len(told))
    places[is_video] = [place_of[lead] for lead in videos.tolist()]
    return replace(query, images=told.plus(best).at(places))


def _examples(search: LoggedSearch, marked: Container[str]) -> WeightedExamples:
    """Each once. A mark on an example overrules it."""
    told = {
        id_of(example) or id(example): (example, verdict)
        for verdict, examples in ((1.0, search.like), (-1.0, search.unlike))
        for example in examples
        if id_of(example) not in marked
    }
    return list(told.values())
