"""A labelling at one moment: the class of every image, by its label or else by a guess."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, Ints, as_mask, unit
from likewise.indexing.active import ActiveEncoder
from likewise.labelled import LoggedLabelling, Verdict
from likewise.logged import Example, ids_in, is_model, outside_of
from likewise.ranking.classes.classifier import Classifier, Fit
from likewise.ranking.classes.posterior import Labels
from likewise.ranking.classes.seeds import Seed
from likewise.ranking.pool import OUTSIDE
from likewise.ranking.sample import draw
from likewise.search import filters
from likewise.search.options import Options
from likewise.search.snapshot import Snapshot
from likewise.store import Store
from likewise.store.examples import outside_vectors

#: So many images, the nodes, vote as guesses. In a larger collection, up to a quarter are those
#: that fit each class best, so that a rare class is among them, and the rest are a fair draw.
NODES, NODES_OF_A_CLASS = 4000, 25
#: Of the labels on other images, only so many of the latest teach.
MOST_OTHERS = 2000


class Guesses(NamedTuple):
    """For each row, the columns of its two likeliest classes, and their chances."""

    labels: Ints
    chances: Floats


class Sorting:
    """Its columns are the classes in their order, and then "none of these"."""

    def __init__(
        self,
        store: Store,
        encoder: ActiveEncoder,
        snapshot: Snapshot,
        logged: LoggedLabelling,
        user: str | None,
    ) -> None:
        self._store, self._encoder, self.snapshot, self.logged = store, encoder, snapshot, logged
        self.columns = {id_: place for place, id_ in enumerate([*logged.names, logged.id])}
        self._filters = Options.resumed(logged.searches[logged.id].options, {}).filters
        allowed = filters.allowed(store, snapshot.contents, self._filters)
        #: The rows that it sorts.
        self.allowed = snapshot.visible if allowed is None else snapshot.visible & allowed
        heard = {id_: search.heard_by(user) for id_, search in logged.searches.items()}
        #: What teaches, by row: all that people have said, and for a model its own labels too.
        self.taught = self.by_row(
            replace(logged, searches=heard).verdicts(of_models=is_model(user))
        )

    def by_row(self, verdicts: dict[str, Verdict]) -> dict[int, Verdict]:
        rows, count = self._store.rows.of(verdicts), self.snapshot.state.rows
        return {rows[id_]: its for id_, its in verdicts.items() if rows.get(id_, count) < count}

    def possible(self, verdict: Verdict) -> Bools:
        """The columns that an image may have."""
        if verdict.label:
            return as_mask(np.array([self.columns[verdict.label]]), len(self.columns))
        return np.array([id_ not in verdict.denied for id_ in self.columns])

    def unlabelled(self, verdicts: dict[int, Verdict]) -> Bools:
        labelled = np.array([row for row, verdict in verdicts.items() if verdict.label], int)
        return self.allowed & ~as_mask(labelled, len(self.allowed))

    @cached_property
    def guesses(self) -> Guesses:
        """Whatever each row is labelled. A class that it was denied is never its guess."""
        rules = self.logged.id, *self.logged.owners.items()
        key = self.snapshot.state.generation, self._filters, rules, frozenset(self.taught.items())
        return self.snapshot.kept.guesses.get(key, self._guess_all)

    def _guess_all(self) -> Guesses:
        labels, best, start = [], [], 0
        denied = {row: its for row, its in self.taught.items() if not its.label}
        for features in self.snapshot.candidates.features(self.snapshot.state.rows):
            chances = self.fit.sorter.chances(features) + 1e-9
            for row in denied.keys() & range(start, start + len(chances)) if denied else ():
                chances[row - start] *= self.possible(denied[row])
            chances /= chances.sum(1, keepdims=True)
            places, first = np.arange(len(chances)), chances.argmax(1)
            highest, chances[places, first] = chances[places, first], -1
            labels.append(np.c_[first, chances.argmax(1)].astype(np.int16))
            best.append(np.c_[highest, chances.max(1)])
            start += len(chances)
        return Guesses(np.vstack(labels), np.vstack(best))

    def of_class(self, id_: str) -> Floats:
        """Each row's chance against its likeliest rival, which is over a half for its guess."""
        labels, chances = self.guesses
        return np.asarray(((labels == self.columns[id_]) * chances).sum(1) / chances.sum(1))

    def suggestions(self, is_open: Bools, k: int) -> tuple[Ints, Ints, Floats]:
        """Rows, with the column and the chance of each one's guess."""
        rows = self._classifier.nodes.rows
        places = self.fit.suggest(is_open[rows], k)
        rows, chances = rows[places], self.fit.of_nodes[places] + 1e-9
        for row, its in zip(rows.tolist(), chances, strict=True):
            its *= self.possible(self.taught.get(row, Verdict()))
        found = rows, chances.argmax(1), chances.max(1) / chances.sum(1)
        if len(rows) == k or not len(rest := np.setdiff1d(np.flatnonzero(is_open), rows)):
            return found
        labels, sure = (column[:, 0] for column in self.guesses)
        rest = rest[np.argsort(sure[rest])[: k - len(rows)]]
        return np.r_[rows, rest], np.r_[found[1], labels[rest]], np.r_[found[2], sure[rest]]

    @cached_property
    def fit(self) -> Fit:
        return self._classifier.fit(self._seeds, self.labels)

    @cached_property
    def labels(self) -> Labels:
        """Those on images of the collection, and then the examples from outside."""
        nodes, rows = self._classifier.nodes, np.fromiter(self.taught, int)
        is_node = np.isin(rows, nodes.rows)
        is_kept = is_node | (np.cumsum(~is_node[::-1])[::-1] <= MOST_OTHERS)
        rows, is_node = rows[is_kept], is_node[is_kept]
        features = np.empty((len(rows), nodes.features.shape[1]), np.float32)
        features[is_node] = nodes.features[np.searchsorted(nodes.rows, rows[is_node])]
        if not is_node.all():
            features[~is_node] = self._features(self._store.vectors.get(rows[~is_node]))
        verdicts, outside = [self.taught[row] for row in rows.tolist()], [features]
        for id_, owner in self.logged.owners.items():
            given = outside_of(self.logged.searches[id_].like)
            if given and len(vectors := self._vectors(given)):
                outside.append(self._features(vectors))
                verdicts += [Verdict(owner)] * len(vectors)
        rows = np.r_[rows, np.full(len(verdicts) - len(rows), OUTSIDE)]
        possible = np.array([*map(self.possible, verdicts)], bool).reshape(-1, len(self.columns))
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
            search, column = searches[id_], self.columns[owner]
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
        ranker, rows = self.snapshot.ranker, np.flatnonzero(self.allowed)
        classes = len(self.columns) - 1

        def make() -> Classifier:
            nodes = rows if len(rows) <= NODES else self._drawn()
            return Classifier(ranker, self.snapshot.candidates.at(nodes), classes)

        if len(rows) <= NODES:
            return self.snapshot.kept.classifiers.get((classes, rows.tobytes()), make)
        key = classes, self._filters, *(seed.key for seed in self._seeds)
        return self.snapshot.kept.classifiers.get(key, make)

    def _drawn(self) -> Ints:
        model, found = self.snapshot.ranker.model, np.zeros(0, int)
        each = min(NODES_OF_A_CLASS, NODES // 4 // max(len(self._seeds), 1)) or 1
        probes = [
            unit(seed.text.vector) if seed.text else model.directions(seed.examples.mean(0))[0]
            for seed in self._seeds
        ]
        if probes:
            found = self.snapshot.candidates.nearest(np.array(probes), each, self.allowed)
        others = self.allowed & ~as_mask(found, len(self.allowed))
        return np.union1d(found, draw(others, max(NODES - len(found), NODES // 2)))
