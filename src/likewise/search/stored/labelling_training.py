"""Build a labelling's training data from the log, and fit its classifier."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, as_mask, unit
from likewise.context import Context
from likewise.ranking.classes.classifier import Classifier, Fit
from likewise.ranking.classes.doubts import doubts
from likewise.ranking.classes.posterior import Labels
from likewise.ranking.classes.seeds import Seed
from likewise.ranking.images.pool import OUTSIDE
from likewise.ranking.images.sample import draw
from likewise.records.labellings import LoggedLabelling, Verdict
from likewise.records.log import Example, ids_in, outside_of
from likewise.retrieval.snapshot import Snapshot
from likewise.store.examples import outside_vectors

#: So many images, the nodes, vote as guesses. In a larger collection, up to a quarter are those
#: that fit each class best, so that a rare class is among them, and the rest are a fair draw.
NODES, NODES_OF_A_CLASS = 4000, 25
#: Of the labels on other images, only so many of the latest teach.
MOST_OTHERS = 2000


class LabellingTrainer:
    def __init__(
        self,
        context: Context,
        snapshot: Snapshot,
        logged: LoggedLabelling,
        taught: Mapping[int, Verdict],
        allowed: Bools,
        rows: int,
    ) -> None:
        """The `allowed` rows may vote as guesses. Those from `rows` on came later."""
        self._store, self._encoder, self.snapshot = context.store, context.encoder, snapshot
        self.logged, self._taught, self._allowed, self.rows = logged, taught, allowed, rows

    @cached_property
    def fit(self) -> Fit:
        return self._classifier.fit(self._seeds, self.labels)

    def doubts(self) -> tuple[Ints, Floats]:
        places, chances = doubts(self.fit, self.labels)
        return self.labels.rows[places], chances

    @cached_property
    def labels(self) -> Labels:
        """Those on images of the collection, and then the examples from outside."""
        nodes, rows = self._classifier.nodes, np.fromiter(self._taught, int)
        is_node = np.isin(rows, nodes.rows)
        is_kept = is_node | (np.cumsum(~is_node[::-1])[::-1] <= MOST_OTHERS)
        rows, is_node = rows[is_kept], is_node[is_kept]
        features = np.empty((len(rows), nodes.features.shape[1]), np.float32)
        features[is_node] = nodes.features[np.searchsorted(nodes.rows, rows[is_node])]
        if not is_node.all():
            features[~is_node] = self._features(self._store.vectors.get(rows[~is_node]))
        verdicts, outside = [self._taught[row] for row in rows.tolist()], [features]
        for id_, owner in self.logged.owners.items():
            given = outside_of(self.logged.searches[id_].like)
            if given and len(vectors := self._vectors(given)):
                outside.append(self._features(vectors))
                verdicts += [Verdict(owner)] * len(vectors)
        rows = np.r_[rows, np.full(len(verdicts) - len(rows), OUTSIDE)]
        possible = np.array([*map(self.logged.possible, verdicts)], bool).reshape(
            -1, len(self.logged.columns)
        )
        inside = (id_ for search in self.logged.searches.values() for id_ in ids_in(search.like))
        is_example = np.isin(rows, [OUTSIDE, *self._store.rows.of(inside).values()])
        return Labels(rows, np.vstack(outside), possible, is_example)

    @cached_property
    def _seeds(self) -> list[Seed]:
        """Of the classes that were given words or examples."""
        encoder, searches, seeds = self._encoder(), self.logged.searches, []
        words = [search.text for search in searches.values() if search.text and encoder.reads_text]
        texts = self._encoder.texts(words, keep=True)
        none = self.snapshot.ranker.sample.features[:0]
        for id_, owner in self.logged.owners.items():
            search, column = searches[id_], self.logged.columns[owner]
            if search.text in texts:
                seeds.append(Seed(column, texts[str(search.text)], none))
            elif len(examples := self._vectors(search.like)):
                seeds.append(Seed(column, None, self._features(examples)))
        return seeds

    def _vectors(self, examples: Sequence[Example]) -> Floats:
        state = self.snapshot.state
        ids, inside = self._store.rows.vectors(ids_in(examples))
        rest = outside_vectors(self._store, state, [one for one in examples if one not in ids])
        return np.vstack([inside, *(vector for vector in rest if vector is not None)])

    def _features(self, vectors: Floats) -> Floats:
        return self.snapshot.ranker.model.features(vectors)

    @cached_property
    def _classifier(self) -> Classifier:
        ranker, rows = self.snapshot.ranker, np.flatnonzero(self._allowed)
        classes = len(self.logged.columns) - 1

        def make() -> Classifier:
            nodes = rows if len(rows) <= NODES else self._drawn()
            return Classifier(ranker, self.snapshot.candidates.at(nodes), classes)

        if len(rows) <= NODES:
            return self.snapshot.kept.classifiers.get((classes, rows.tobytes()), make)
        key = classes, hash(rows.tobytes()), *(seed.key for seed in self._seeds)
        return self.snapshot.kept.classifiers.get(key, make)

    def _drawn(self) -> Ints:
        model, found = self.snapshot.ranker.model, np.zeros(0, int)
        each = min(NODES_OF_A_CLASS, NODES // 4 // max(len(self._seeds), 1)) or 1
        probes = [
            unit(seed.text.vector) if seed.text else model.directions(seed.examples.mean(0))[0]
            for seed in self._seeds
        ]
        if probes:
            found = self.snapshot.candidates.nearest(np.array(probes), each, self._allowed)
        others = self._allowed & ~as_mask(found, len(self._allowed))
        return np.union1d(found, draw(others, max(NODES - len(found), NODES // 2)))
