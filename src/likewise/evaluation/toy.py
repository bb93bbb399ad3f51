"""Fig. 7 of the CPSL paper: which direction does each method choose, for points in a plane?"""

import numpy as np
from scipy import linalg
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from likewise.arrays import Bools, Floats, Ints
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.evaluation.results import DEFAULT, Plot, Study, Table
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


def toy_study(seed: int) -> Study:
    rng, wanted = np.random.default_rng(seed), np.arange(2 * EACH) < EACH
    study = Study(
        "Points in a plane",
        "Each method learns one direction from labelled points. Fresh wanted points are then the "
        "queries, and the others are ranked along that direction. Likewise learns no single "
        "direction: it gets the labelled points as examples, in random Fourier features.",
        Gallery(
            [f"{'wanted' if is_wanted else 'unwanted'}/{n}" for n, is_wanted in enumerate(wanted)]
        ),
    )
    for title, sides in SETS.items():
        training, test = (np.vstack([_draw(blobs, rng) for blobs in sides]) for _ in range(2))
        table, plot = Table(title, ["P@10"]), Plot(title, "", "", {})
        for name, side in (("wanted", wanted), ("unwanted", ~wanted)):
            plot.dots[name] = training[side, 0].tolist(), training[side, 1].tolist()
        for query in range(EACH):
            table.ask(f"q{query}", np.setdiff1d(np.arange(EACH), query))
        for name, method in (("LDA", lda), ("BDA", bda), ("CPSL", cpsl)):
            direction = method(training, wanted)
            x, y = 5 * direction / np.linalg.norm(direction)
            plot.lines[name], line = ([-x, x], [-y, y]), test @ direction
            for query in range(EACH):
                table.runs[name][f"q{query}"] = np.argsort(np.abs(line - line[query]))[1:11]
        ranking = _product_ranking(training, test, rng)
        table.runs[DEFAULT] = {f"q{query}": ranking[ranking != query][:10] for query in range(EACH)}
        study.tables.append(table)
        study.plots.append(plot)
    return study


def _draw(blobs: list[Blob], rng: np.random.Generator) -> Floats:
    chosen = np.array(blobs)[np.arange(EACH) % len(blobs)]
    return rng.normal(chosen[:, :2], chosen[:, 2:])


def _product_ranking(training: Floats, test: Floats, rng: np.random.Generator) -> Ints:
    """The product compares directions, so the plane is first mapped onto a sphere."""
    frequencies = rng.normal(size=(2, 100)) / 2
    known, fresh = (
        np.hstack([np.cos(p @ frequencies), np.sin(p @ frequencies)]) for p in (training, test)
    )
    with Gallery([], features={"external": fresh}).collection(np.arange(len(fresh))) as collection:
        return rows_of(collection.search(like=known[:EACH], unlike=known[EACH:], record=False).hits)
