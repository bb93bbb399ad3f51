"""The CPSL paper's test bed: ten topics, a log of groups of their images, and other queries."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from likewise.arrays import Floats, Ints
from likewise.errors import LikewiseError
from likewise.evaluation.gallery import Gallery
from likewise.evaluation.results import Table
from likewise.learners import REGISTRY
from likewise.ranking.model import Model

TOPICS = 10
DEPTH = 150
MOST_PAIRS = 3000  # of each kind, for the learners that iterate over pairs
#: Keyword arguments for a learner.
Settings = dict[str, float | None]


@dataclass
class Draw:
    gallery: Gallery
    #: The gallery's rows that take part. Everything below is a position among them.
    rows: Ints
    #: Two for each topic. The images of a group are alike, and unlike those of other topics.
    groups: list[Ints]
    queries: Ints

    @classmethod
    def make(
        cls, gallery: Gallery, allowed: Ints, log_size: int, queries: int, rng: np.random.Generator
    ) -> "Draw":
        usable = np.flatnonzero(np.bincount(gallery.topics[allowed]) >= 5)
        if len(usable) < 2:
            raise LikewiseError("This protocol needs two topics of at least 16 images each.")
        rows = allowed[np.isin(gallery.topics[allowed], rng.permutation(usable)[:TOPICS])]
        topics, groups = gallery.topics[rows], []
        for topic in np.unique(topics):
            members = rng.permutation(np.flatnonzero(topics == topic))
            size = min(log_size // (2 * TOPICS), max(len(members) * 3 // 10, 2))
            groups += [members[:size], members[size : 2 * size]]
        unlogged = np.setdiff1d(np.arange(len(rows)), np.concatenate(groups))
        return cls(gallery, rows, groups, rng.permutation(unlogged)[:queries])

    @cached_property
    def topics(self) -> Ints:
        return self.gallery.topics[self.rows]

    @cached_property
    def points(self) -> Floats:
        vectors = self.gallery.vectors(self.gallery.paper_encoder)[self.rows]
        return Model.standardising(vectors).centred(vectors)

    def pairs(self, most: int | None) -> tuple[Floats, Ints, Ints]:
        """The logged points, and their pairs with labels."""
        logged = np.concatenate(self.groups)
        group = np.arange(len(self.groups)).repeat(list(map(len, self.groups)))
        pairs, rng = np.transpose(np.triu_indices(len(logged), 1)), np.random.default_rng(0)
        first, second = group[pairs.T]
        kinds = [
            rng.permutation(pairs[kind])[:most]
            for kind in (first == second, first // 2 != second // 2)
        ]
        return self.points[logged], np.concatenate(kinds), np.repeat([1, -1], list(map(len, kinds)))

    def rankings(self, method: str, settings: Settings) -> Ints:
        """For each query, the nearest positions under the learned distance, itself included."""
        table, pairs, signs = self.pairs(MOST_PAIRS if method in ("itml", "mmc") else None)
        learner = REGISTRY[method](preprocessor=table).set_params(**settings)
        if learner.n_components:
            learner.n_components = min(learner.n_components, table.shape[1])
        mapped = learner.fit(pairs, signs).transform(self.points)
        distances = (mapped**2).sum(1) - 2 * mapped[self.queries] @ mapped.T
        return np.argsort(distances, kind="stable")[:, :DEPTH]

    def enter(self, table: Table, number: int, rankings: dict[str, Ints]) -> None:
        """Put each system's rankings in a table, as those of draw `number`."""
        for position, query in enumerate(self.queries):
            name, same = f"d{number}q{self.rows[query]}", self.topics == self.topics[query]
            table.ask(name, self.rows[same], self.rows[query], number)
            for system, ranked in rankings.items():
                table.runs[system][name] = self.rows[ranked[position]]

    def precision(self, method: str, settings: Settings, depth: int) -> float:
        found = self.topics[self.rankings(method, settings)[:, :depth]]
        return 100 * float((found == self.topics[self.queries, None]).sum(1).mean()) / depth


def set_aside(gallery: Gallery, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Rows to tune on and rows to test on: other topics if there are enough, else other images."""
    topics = gallery.usable_topics()
    if len(topics) >= 3 * TOPICS:
        is_aside = np.isin(gallery.topics, rng.permutation(topics)[: TOPICS + len(topics) // 10])
    else:
        is_aside = rng.random(len(gallery.topics)) < 1 / 3
    return np.flatnonzero(is_aside), np.flatnonzero(~is_aside)


def paper_settings(log_size: int) -> Settings:
    similar, dimensions = (8, 11) if log_size <= 200 else (12, 17)
    return {
        "n_components": dimensions,
        "n_similar": similar,
        "n_dissimilar": 15,
        "geometry_weight": 5,
    }
