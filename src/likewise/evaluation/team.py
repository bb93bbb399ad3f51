"""Simulated users: one who marks a page, and a team whose log should improve the next search."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from likewise import Collection, Hit, Search
from likewise.common.arguments import as_list
from likewise.common.arrays import Bools, top, unit
from likewise.common.progress import Progress, silent, tracked
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.evaluation.results import DEFAULT, NO_LOG, Query, Result, Table

DEPTH = 1000
TEST_QUERIES = 120
ADDED_LATER = 0.3


@dataclass(frozen=True)
class Habits:
    searches: int = 400
    users: int = 10
    pages: int = 2
    page_size: int = 20
    #: The share of the hits seen that get a mark, and the share of marks that are wrong.
    diligence: float = 0.6
    mistakes: float = 0.1
    says_no: bool = True
    #: The nth topic is searched in proportion to n to the power of minus this.
    favouritism: float = 0
    #: How many of the users mark at random.
    vandals: int = 0


def mark_page(
    search: Search, hits: Sequence[Hit], wanted: Bools, rng: np.random.Generator, mistakes: float
) -> None:
    """Mark the hits, and get a share of them wrong."""
    rows = rows_of(hits)
    liked = wanted[rows] ^ (rng.random(len(rows)) < mistakes)
    search.mark(rows[liked], rows[~liked])


def simulate(
    collection: Collection,
    topic_of: Mapping[str, Hashable],
    topics: Sequence[Hashable] | None,
    habits: Habits,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> None:
    """Record searches by example for `topics`. Images outside `topic_of` are never marked."""
    topics = list(dict.fromkeys(topic_of.values())) if topics is None else topics
    groups = [[id_ for id_ in topic_of if topic_of[id_] == topic] for topic in topics]
    groups = [group for group in groups if group]
    appeal = np.arange(1.0, len(groups) + 1) ** -habits.favouritism
    for _ in tracked(range(habits.searches), "Simulating searches", progress):
        example = str(rng.choice(groups[rng.choice(len(groups), p=appeal / appeal.sum())]))
        user = int(rng.integers(habits.users))
        mistakes = 0.5 if user < habits.vandals else habits.mistakes
        search = collection.search(like=example, k=habits.page_size, user=f"simulated-{user + 1}")
        for _ in range(habits.pages):
            seen = [
                h.id for h in search.hits if h.id in topic_of and rng.random() < habits.diligence
            ]
            yes = [
                i for i in seen if (topic_of[i] == topic_of[example]) ^ (rng.random() < mistakes)
            ]
            search.mark(yes, [id_ for id_ in seen if id_ not in yes and habits.says_no])


def run(
    gallery: Gallery, experiment: Experiment, *, searches: int = 400, method: Sequence[str] = ()
) -> Result:
    return with_habits(gallery, experiment, Habits(searches), as_list(method))


def with_habits(
    gallery: Gallery, experiment: Experiment, habits: Habits, methods: Sequence[str] = ()
) -> Result:
    """`methods` are those of `learn` to compare as well."""
    rng, topics, progress = experiment.rng(), gallery.topics, experiment.progress
    halves = np.array_split(rng.permutation(gallery.usable_topics()), 2)
    is_late = rng.random(len(topics)) < ADDED_LATER
    early, late = np.flatnonzero(~is_late), np.flatnonzero(is_late)
    tables = [Table(f"Topics {w}", ("P@20", f"AP@{DEPTH}")) for w in ("searched", "never searched")]
    vectors = unit(gallery.vectors())
    for table, half in zip(tables, halves, strict=True):
        for row in rng.permutation(late[np.isin(topics[late], half)])[:TEST_QUERIES]:
            query = Query(f"q{row}", np.setdiff1d(np.flatnonzero(topics == topics[row]), row), row)
            ranking = top(vectors @ vectors[row], DEPTH + 1)
            table.judge(query, {"Cosine": ranking[ranking != row][:DEPTH]})
    tables = [table for table in tables if table.queries]

    def first_pages(title: str) -> None:
        for table in tables:
            for query in table.queries.values():
                search = collection.search(like=query.example, k=DEPTH, record=False)
                table.judge(query, {title: rows_of(search.hits)})

    with gallery.collection(early) as collection:
        topic_of = {str(row): topics[row] for row in early}
        simulate(collection, topic_of, halves[0].tolist(), habits, rng, progress)
        reports = {
            m: collection.learn(m, progress=progress) for m in dict.fromkeys(["auto", *methods])
        }
        collection.add_vectors(late, gallery.vectors()[late])
        collection.use_model(None)
        first_pages(NO_LOG)
        for method, report in reversed(reports.items()):
            collection.use_model(report.model)
            first_pages(DEFAULT if method == "auto" else f"learn --method {method}")
    return Result(
        "A simulated team",
        f"{habits.users} simulated users made {habits.searches} searches by example for "
        f"{len(halves[0])} topics, and got {habits.mistakes:.0%} of their marks wrong. The test "
        "queries are images that were added after learning. No marks are given on them.",
        tables,
        [table.curve("P", list(range(10, 151, 10)), "Precision") for table in tables],
        {method: report.settings for method, report in reports.items()},
        str(reports["auto"]),
    )
