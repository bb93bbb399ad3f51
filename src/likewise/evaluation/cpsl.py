"""The CPSL paper's Tables I to IV, which compare learners, and its Figs. 11 to 13 of settings."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from likewise.common.arrays import Ints
from likewise.evaluation.cpsl_draws import DEPTH, MOST_PAIRS, TOPICS, Draw
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.gallery import Gallery
from likewise.evaluation.results import DEFAULT, NO_LOG, Plot, Points, Query, Result, Table
from likewise.learners import REGISTRY, PairLearner

#: By the size of the log. A small gallery gives a smaller log.
PUBLISHED = {
    200: {"n_components": 11, "n_similar": 8, "n_dissimilar": 15, "geometry_weight": 5},
    600: {"n_components": 17, "n_similar": 12, "n_dissimilar": 15, "geometry_weight": 5},
}
MEASURES = "P@10", "P@50", "P@100", "P@150", "R@50", "R@100", "R@150"
_SHRUNK = {"shrinkage": [0.1, 1, 3, 10], "n_components": [9, 11, 17, None]}
_CPSL = {"n_components": [9, 11, 17], "geometry_weight": [1, 5], "margin_weight": [0.1, 0.3, 1]}
#: A learner's title, and the settings that it chooses from on the topics set aside.
TUNED: dict[str, tuple[str, dict[str, Any]]] = {
    "euclidean": ("Euclidean", {}),
    "mahalanobis": ("Mahalanobis", {}),
    "rca": ("RCA", _SHRUNK),
    "dca": ("DCA", _SHRUNK),
    "mmc": ("MMC (Xing)", {"shrinkage": [0.1, 1, 10], "max_iter": [1, 5]}),
    "itml": ("ITML", {"gamma": [0.001, 0.01, 0.1], "max_iter": [20]}),
    "cpsl": ("CPSL, tuned", _CPSL | {"n_similar": [12]}),
}
SIMILAR, DISSIMILAR = (1, 2, 4, 8, 12), (2, 5, 10, 15, 25)
GEOMETRY_WEIGHTS = 0, 1, 2, 5, 10, 20, 50
DIMENSIONS = 3, 5, 7, 9, 11, 14, 17, 22, 30, 50
SWEPT_QUERIES = 300


def compare(
    gallery: Gallery, experiment: Experiment, *, draws: int = 5, queries: int = 500
) -> Result:
    tuning, testing = set_aside(gallery, experiment.rng())
    result = Result(
        "Learning a distance from a log",
        "The log holds two groups from each topic, and the queries are other images. Any tuning "
        f"is on {len(tuning):,} images that no test uses. ITML, MMC and other "
        f"libraries' learners get at most {MOST_PAIRS:,} pairs of each kind, or else the logged "
        f"images' topics. Learners use {gallery.paper_encoder} vectors, standardised, and any "
        f"row of Likewise {gallery.default} ones.",
        [],
    )
    for size, published in PUBLISHED.items():
        built_in: dict[str, list[Any]] = {}
        for name in REGISTRY:
            title, grid = TUNED.get(name, (name, {}))
            built_in[title] = [_learner(gallery, name, one) for one in ParameterGrid(grid)]
        narrow = {"n_components": published["n_components"]}
        built_in["RCA, as published"] = [_learner(gallery, "rca", narrow)]
        built_in["CPSL, as published"] = [_learner(gallery, "cpsl", published)]
        choices = experiment.chosen(
            built_in | {NO_LOG: [NO_LOG], DEFAULT: [DEFAULT]}, lambda m: [m]
        )
        tune = partial(_best, experiment, partial(Draw, gallery, tuning, size, queries))
        methods = dict(
            zip(choices, experiment.each(tune, [*choices.values()], "Tuning"), strict=True)
        )
        drawn = [Draw(gallery, testing, size, queries, experiment.rng(n)) for n in range(draws)]
        table = _test(experiment, methods, drawn, result, MEASURES, DEPTH)
        depths = list(range(10, DEPTH + 1, 10))
        result.plots += [table.curve("P", depths, "Precision"), table.curve("R", depths, "Recall")]
        result.settings[table.title] = {
            title: one.get_params()
            for title, one in methods.items()
            if isinstance(one, PairLearner)
        }
        if experiment.methods is None:
            ratio = table.mean("CPSL, as published", "P@100") / table.mean("Euclidean", "P@100")
            result.finding += (
                f"{table.title}: CPSL as published has {ratio:.2f} times Euclidean's P@100. "
            )
    return result


def sweep(gallery: Gallery, experiment: Experiment, *, draws: int = 5) -> Result:
    result = Result(
        "CPSL's settings",
        "The tables' protocol, with one or two settings moved from the published ones. These "
        "curves describe the method; nothing is chosen from them.",
        [],
    )
    width = gallery.vectors(gallery.paper_encoder).shape[1]
    everything = np.arange(len(gallery.names))
    counts = sorted({min(count, width) for count in DIMENSIONS})
    weights = {f"β₁ = {weight}": {"geometry_weight": weight} for weight in GEOMETRY_WEIGHTS}
    dimensions = {f"{count} dimensions": {"n_components": count} for count in counts}
    neighbours = {
        f"k₁ = {k1}, k₂ = {k2}, β₁ = 0": {"n_similar": k1, "n_dissimilar": k2, "geometry_weight": 0}
        for k1 in SIMILAR
        for k2 in DISSIMILAR
    }
    changes = {"As published": {}, **weights, **dimensions, **neighbours}
    for size, published in PUBLISHED.items():
        methods = {
            title: _learner(gallery, "cpsl", published | one) for title, one in changes.items()
        }
        drawn = [
            Draw(gallery, everything, size, SWEPT_QUERIES, experiment.rng(n)) for n in range(draws)
        ]
        table = _test(experiment, {**methods, DEFAULT: DEFAULT}, drawn, result, ("P@50",), 50)
        by_weight, by_count, by_k = (
            [table.mean(title, "P@50") for title in some]
            for some in (weights, dimensions, neighbours)
        )
        by_k2 = {
            f"k₂ = {k}": (SIMILAR, by_k[n :: len(DISSIMILAR)]) for n, k in enumerate(DISSIMILAR)
        }
        curves: dict[str, Mapping[str, Points]] = {
            "Similar neighbours, k₁": by_k2,
            "Geometry's weight, β₁": {"CPSL": (GEOMETRY_WEIGHTS, by_weight)},
            "Dimensions": {"CPSL": (counts, by_count)},
        }
        result.plots += [Plot(table.title, x, "P@50, %", lines) for x, lines in curves.items()]
        result.finding += (
            f"{table.title}: the best β₁ is {GEOMETRY_WEIGHTS[np.argmax(by_weight)]}, "
            f"and the best dimension is {counts[np.argmax(by_count)]}. "
        )
    return result


def set_aside(gallery: Gallery, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Rows to tune on and rows to test on: other topics if there are enough, else other images."""
    topics = gallery.usable_topics()
    if len(topics) >= 3 * TOPICS:
        is_aside = np.isin(gallery.topics, rng.permutation(topics)[: TOPICS + len(topics) // 10])
    else:
        is_aside = rng.random(len(gallery.topics)) < 1 / 3
    return np.flatnonzero(is_aside), np.flatnonzero(~is_aside)


def _learner(gallery: Gallery, name: str, settings: dict[str, Any]) -> PairLearner:
    learner: PairLearner = REGISTRY[name]().set_params(**settings)
    if learner.n_components:
        width = gallery.vectors(gallery.paper_encoder).shape[1]
        learner.n_components = min(learner.n_components, width)
    return learner


def _best(experiment: Experiment, make: "partial[Draw]", learners: list[Any]) -> Any:
    """The one with the most wanted hits, as deep as a topic is large."""
    if len(learners) == 1:
        return learners[0]
    draw = make(experiment.rng())
    depth = min(100, len(draw.rows) // len(np.unique(draw.topics)))
    found = (draw.topics[draw.by_learner(experiment.fresh(one))[:, :depth]] for one in learners)
    return learners[np.argmax([(one == draw.topics[draw.queries, None]).sum() for one in found])]


def _test(
    experiment: Experiment,
    methods: dict[str, Any],
    drawn: list[Draw],
    result: Result,
    measures: tuple[str, ...],
    depth: int,
) -> Table:
    """Add a table of every method on every draw to the result."""

    def rank(draw: Draw) -> dict[str, Ints]:
        return {
            title: draw.by_likewise(with_log=one == DEFAULT)
            if isinstance(one, str)
            else draw.by_learner(experiment.fresh(one))
            for title, one in methods.items()
        }

    sizes = sorted(len(draw.logged) for draw in drawn)
    title = f"A log of {sizes[0]}{f' to {sizes[-1]}' * (sizes[0] < sizes[-1])} images"
    title += ", as for a larger one" * any(table.title == title for table in result.tables)
    note = f"A draw has {len(drawn[0].groups) // 2} topics. As in the paper, "
    table = Table(title, measures, note + "the query counts among its own hits.")
    ranked_draws = zip(drawn, experiment.each(rank, drawn, title), strict=True)
    for number, (draw, found) in enumerate(ranked_draws):
        for n, position in enumerate(draw.queries):
            example, wanted = draw.rows[position], draw.rows[draw.topics == draw.topics[position]]
            rankings = {method: draw.rows[ranked[n, :depth]] for method, ranked in found.items()}
            table.judge(Query(f"d{number}q{example}", wanted, example, number), rankings)
    result.tables.append(table)
    return table
