"""Extremely randomised clustering forests (Moosmann, Triggs and Jurie, 2006)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from likewise.common.arrays import Floats, Ints
from likewise.learners.codebook.base import Codebook
from likewise.learners.constraints import Constraints, InvalidInputError

TREES = 5


class Forest(NamedTuple):
    """Every tree's nodes in one list, which can be stored without pickle. A leaf is a word."""

    roots: Ints
    #: (nodes, 2). A leaf's children are itself.
    children: Ints
    feature: Ints
    threshold: Floats

    def histogram(self, descriptors: Floats, *, soft: bool) -> Floats:
        is_leaf = self.children[:, 0] == np.arange(len(self.children))
        nodes, rows = np.tile(self.roots, (len(descriptors), 1)), np.arange(len(descriptors))
        while not is_leaf[nodes].all():
            goes_right = descriptors[rows[:, None], self.feature[nodes]] > self.threshold[nodes]
            nodes = self.children[nodes, goes_right.astype(int)]
        shares: Floats = np.bincount(nodes.ravel(), minlength=len(is_leaf))[is_leaf] / nodes.size
        return shares


class ERCF(Codebook):
    """Trees that tell the images' classes apart. It needs classes, so it makes them from pairs:
    images joined by similar pairs are one, and all the images in no such pair are another.
    """

    def _learn(self, images: Sequence[Floats], given: Constraints | None) -> Forest:
        if given is None or not len(given.similar):
            raise InvalidInputError("ERCF needs labels, or at least one similar pair.")
        if self.assignment == "soft":
            raise InvalidInputError("ERCF has no centres, so its assignment can only be hard.")
        group, _, sizes = given.chunklets()
        sample, image = self._sample(images)
        leaves = max(self.n_words // TREES, 2)
        forest = ExtraTreesClassifier(
            TREES, criterion="entropy", max_leaf_nodes=leaves, random_state=0
        )
        forest.fit(sample, np.where(sizes[group] > 1, group, -1)[image])
        trees = [estimator.tree_ for estimator in forest.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        children = [
            root + np.where(both < 0, np.arange(len(both))[:, None], both)
            for root, tree in zip(roots, trees, strict=True)
            for both in [np.column_stack([tree.children_left, tree.children_right])]
        ]
        feature = np.concatenate([tree.feature for tree in trees]).clip(0)
        threshold = np.concatenate([tree.threshold for tree in trees])
        return Forest(roots, np.concatenate(children), feature, threshold)
