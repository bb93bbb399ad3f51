"""Fig. 7 of the CPSL paper: which direction does each method choose, for points in a plane?"""

import numpy as np
from scipy import linalg
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from likewise.common.arrays import Bools, Floats, Ints, unit
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.gallery import rows_of, scratch
from likewise.evaluation.results import DEFAULT, Plot, Query, Result, Table
from likewise.learners import CPSL

EACH = 60
Blob = tuple[float, float, float, float]  # centre x and y, then spread in x and y
#: The wanted and the unwanted blobs. Only the horizontal direction separates them.
SETS: dict[str, tuple[list[Blob], list[Blob]]] = {
    "a. Two like Gaussians": ([(-2, 0, 0.5, 2)], [(2, 0, 0.5, 2)]),
    "b. Wanted on both sides": ([(-4, 1, 0.4, 1), (4, 1, 0.4, 1)], [(0, -0.5, 0.4, 2)]),
    "c. Unwanted on both sides": ([(0, 1, 0.4, 2)], [(-4, 0, 0.4, 2), (4, 0, 0.4, 2)]),
    "d. Interleaved": ([(-5, 1, 0.4, 1), (2, 1, 0.4, 1)], [(-2, 0, 0.4, 2), (5, 0, 0.4, 2)]),
    "e. Three wanted groups": (
        [(-7, 1, 0.4, 1), (0, 1, 0.4, 1), (7, 1, 0.4, 1)],
        [(-3.5, 0, 0.4, 2), (3.5, 0, 0.4, 2)],
    ),
    "f. Scattered unwanted": (
        [(0, 0, 0.4, 1.5)],
        [(-4, 2, 0.6, 1), (-3, -1, 0.4, 1), (3, 2, 0.4, 1), (4, 0, 0.6, 1)],
    ),
}


def lda(points: Floats, wanted: Bools) -> Floats:
    direction: Floats = LinearDiscriminantAnalysis().fit(points, wanted).coef_[0]
    return direction


def bda(points: Floats, wanted: Bools) -> Floats:
    """Biased discriminant analysis: the unwanted far from the wanted centre, the wanted near it."""
    offsets = points - points[wanted].mean(0)
    scatters = (offsets[side].T @ offsets[side] for side in (~wanted, wanted))
    direction: Floats = linalg.eigh(*scatters)[1][:, -1]
    return direction


def cpsl(points: Floats, wanted: Bools) -> Floats:
    pairs = np.transpose(np.triu_indices(len(points), 1))
    pairs = pairs[wanted[pairs].any(1)]
    learner = CPSL(1, n_similar=4, n_dissimilar=4, preprocessor=points)
    direction: Floats = learner.fit(pairs, np.where(wanted[pairs].all(1), 1, -1)).components_[0]
    return direction


def run(_: None, experiment: Experiment) -> Result:
    rng, wanted, tables, plots = experiment.rng(), np.arange(2 * EACH) < EACH, [], []
    for title, sides in SETS.items():
        training, test = (np.vstack([_draw(blobs, rng) for blobs in sides]) for _ in range(2))
        found = {method.__name__.upper(): method(training, wanted) for method in (lda, bda, cpsl)}
        ranking, table = _product_ranking(training, test, rng), Table(title, ["P@10"])
        for n in range(EACH):
            rankings = {m: np.argsort(np.abs((test - test[n]) @ d))[1:11] for m, d in found.items()}
            rankings[DEFAULT] = ranking[ranking != n][:10]
            table.judge(Query(f"q{n}", np.setdiff1d(np.arange(EACH), n)), rankings)
        lines = {m: np.outer(unit(direction), [-5, 5]).tolist() for m, direction in found.items()}
        dots = {"wanted": training[wanted].T.tolist(), "unwanted": training[~wanted].T.tolist()}
        tables.append(table)
        plots.append(Plot(title, "", "", lines, dots))
    return Result(
        "Points in a plane",
        "Each method learns one direction from labelled points. Fresh wanted points are then the "
        "queries, and the others are ranked along that direction. Likewise learns no single "
        "direction: it gets the labelled points as examples, in random Fourier features.",
        tables,
        plots,
        names=[f"{'wanted' if yes else 'unwanted'}/{n}" for n, yes in enumerate(wanted)],
    )


def _draw(blobs: list[Blob], rng: np.random.Generator) -> Floats:
    chosen = np.array(blobs)[np.arange(EACH) % len(blobs)]
    return rng.normal(chosen[:, :2], chosen[:, 2:])


def _product_ranking(training: Floats, test: Floats, rng: np.random.Generator) -> Ints:
    """The product compares directions, so the plane is first mapped onto a sphere."""
    frequencies = rng.normal(size=(2, 100)) / 2
    known, fresh = (
        np.hstack([np.cos(p @ frequencies), np.sin(p @ frequencies)]) for p in (training, test)
    )
    with scratch("external") as collection:
        collection.add_vectors(range(len(fresh)), fresh)
        return rows_of(collection.search(like=known[:EACH], unlike=known[EACH:], record=False).hits)
