"""Each image's prior class probabilities, from the classes' words or examples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likewise.common.arrays import Floats, logit, softmax, top, unit
from likewise.ranking.classes.neighbours import Neighbours
from likewise.ranking.images.likeness import KIND
from likewise.ranking.images.pool import Pool
from likewise.ranking.query import Text
from likewise.ranking.ranker import Ranker

#: This share of an image's evidence is its own, and the rest is its neighbours'.
OWN = 0.3
#: A class's peak is the mean of so many of its best images, and has these log odds against none.
PEAK, HEIGHT = 3, 4.3
#: They fall from there by so many times the words' log odds, or the looks as a share of their peak.
WORDS, LOOKS = 1.5, 8.0
#: The log odds of every image in a class that has no seed.
UNKNOWN = -1.0
#: A class's odds are multiplied by this power of the chance that the collection holds it.
ABSENCE = 1.5
#: How far the classes are drawn toward one size, from 0 to 1, and in how many steps.
BALANCE, STEPS = 0.7, 12


class Seed(NamedTuple):
    """What a class starts from. One that was merged from several has a seed for each."""

    label: int
    text: Text | None
    #: The features of its examples.
    examples: Floats

    @property
    def key(self) -> tuple[int, bytes]:
        return self.label, (self.text.vector if self.text else self.examples).tobytes()


class Evidence(NamedTuple):
    label: int
    #: Each node's log odds, if the collection holds the class, and the chance that it does.
    odds: Floats
    presence: float


def evidence(seed: Seed, ranker: Ranker, nodes: Pool, near: Neighbours) -> Evidence:
    """Each node's log odds for one seed, relative to that seed's best images, however weak."""
    if seed.text:
        words = ranker.words(seed.text, nodes)
        odds, peak = _blended(logit(words.if_present(nodes)), near)
        return Evidence(seed.label, HEIGHT + WORDS * (odds - peak), words.expectation)
    # An example among the nodes would be its own peak, so no look counts beyond a near neighbour's.
    usual = ranker.likeness.usual
    looks, peak = _blended((nodes.features @ unit(seed.examples.mean(0))).clip(max=usual), near)
    level = max(peak, _expected(seed.examples, usual))
    return Evidence(seed.label, HEIGHT + LOOKS * (looks / level - 1), max(peak / level, 0) ** 3)


def prior(found: Sequence[Evidence], nodes: int, classes: int) -> Floats:
    """(nodes, classes + 1). The last column is none of the classes.

    Words that fit a whole domain poorly all seem absent, so a class is judged beside the others.
    """
    odds, presence = np.full((classes + 1, nodes), -np.inf, "f4"), np.zeros(classes + 1, "f4")
    each = np.array([one.presence for one in found] or [1]).clip(1e-9)
    usual, of_any = np.sort(each)[len(each) // 2], 1 - np.prod(1 - each)
    for one, chance in zip(found, of_any * (each / usual).clip(max=1), strict=False):
        odds[one.label] = np.maximum(odds[one.label], one.odds + ABSENCE * np.log(chance))
        presence[one.label] = max(presence[one.label], chance)
    odds[presence == 0], odds[-1] = UNKNOWN, 0
    return _balanced(softmax(np.ascontiguousarray(odds.T)), presence)


def _expected(examples: Floats, usual: float) -> float:
    """How like its examples an image of the class is: as like as they are to each other."""
    if len(examples) < 2:
        return KIND * usual
    others = unit(examples.sum(0) - examples)
    return float(np.clip(np.einsum("ij,ij->i", examples, others).mean(), 0.1, usual))


def _blended(values: Floats, near: Neighbours) -> tuple[Floats, float]:
    """The values with their neighbours', and the peak of those."""
    values = OWN * values + (1 - OWN) * (near.shares @ values)
    return values, float(values[top(values, PEAK)].mean())


def _balanced(chances: Floats, presence: Floats) -> Floats:
    """Each class taken part of the way to the usual size, by Sinkhorn's scaling.

    Without it, a class whose words score higher takes the images of similar classes too.
    """
    scales = np.ones_like(presence)
    for _ in range(STEPS if presence.any() else 0):
        sizes = np.log(1 / (chances @ scales) @ chances * scales + 1)
        scales *= np.exp(np.average(sizes, weights=presence) - sizes)
        scales **= BALANCE * presence
    return np.asarray(chances * scales / (chances @ scales)[:, None])
