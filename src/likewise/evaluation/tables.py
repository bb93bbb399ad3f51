"""Tables I to IV of the CPSL paper: every learner on the same logs."""

import io
import json
from functools import partial

import numpy as np
from sklearn.model_selection import ParameterGrid

from likewise.arrays import Ints
from likewise.collection import Collection
from likewise.evaluation.draws import DEPTH, Draw, Settings, paper_settings, set_aside
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.evaluation.parallel import each
from likewise.evaluation.results import DEFAULT, NO_LOG, Study, Table
from likewise.progress import Progress

LOG_SIZES = 200, 600
MEASURES = "P@10", "P@50", "P@100", "P@150", "R@50", "R@100", "R@150"
#: The values to try for each setting.
Grid = dict[str, list[float | None]]
_SHRUNK: Grid = {"shrinkage": [0.1, 1, 3, 10], "n_components": [9, 11, 17, None]}
#: Each system's learner, and the settings that it chooses from on the topics set aside.
SYSTEMS: dict[str, tuple[str, Grid]] = {
    "Euclidean": ("euclidean", {}),
    "Mahalanobis": ("mahalanobis", {}),
    "RCA": ("rca", _SHRUNK),
    "DCA": ("dca", _SHRUNK),
    "MMC (Xing)": ("mmc", {"shrinkage": [0.1, 1, 10], "max_iter": [1, 5]}),
    "ITML": ("itml", {"gamma": [0.001, 0.01, 0.1], "max_iter": [20]}),
    "CPSL, tuned": (
        "cpsl",
        {
            "n_components": [9, 11, 17],
            "geometry_weight": [1, 5],
            "margin_weight": [0.1, 0.3, 1],
            "n_similar": [12],
        },
    ),
}


def tables_study(
    gallery: Gallery, draws: int, queries: int, seed: int, progress: Progress
) -> Study:
    tuning, testing = set_aside(gallery, np.random.default_rng(seed))
    study = Study(
        "Learning a distance from a log",
        f"{draws} draws of up to ten topics. The log holds two groups from each topic, and the "
        f"queries (up to {queries}) are other images, each counted among its own hits. Settings "
        "were chosen on images that no test uses. Likewise's rows use its own encoder; the others "
        f"use {gallery.paper_encoder} vectors, standardised.",
        gallery,
    )
    gallery.vectors(gallery.paper_encoder)  # cache them now, or each thread would encode them
    for size in LOG_SIZES:
        table = Table(f"A log of {size} images", MEASURES)
        trial = Draw.make(gallery, tuning, size, queries, np.random.default_rng(seed))
        tuned = each(partial(_tuned, trial), list(SYSTEMS.values()), f"Tuning, {size}", progress)
        systems = dict(zip(SYSTEMS, tuned, strict=True))
        systems["RCA, as published"] = "rca", {"n_components": paper_settings(size)["n_components"]}
        systems["CPSL, as published"] = "cpsl", paper_settings(size)
        rngs = (np.random.default_rng([seed, number]) for number in range(draws))
        drawn = [Draw.make(gallery, testing, size, queries, rng) for rng in rngs]
        found = each(partial(_rankings, systems), drawn, f"Testing, {size}", progress)
        for number, (draw, rankings) in enumerate(zip(drawn, found, strict=True)):
            draw.enter(table, number, rankings)
        depths = range(10, DEPTH + 1, 10)
        study.tables.append(table)
        study.plots += [table.curve("P", depths, "Precision"), table.curve("R", depths, "Recall")]
        study.settings[table.title] = {name: settings for name, (_, settings) in systems.items()}
        ratio = table.mean("CPSL, as published", "P@100") / table.mean("Euclidean", "P@100")
        study.finding += (
            f"With {size} images, CPSL as published has {ratio:.2f} times Euclidean's P@100. "
        )
    return study


def _tuned(trial: Draw, system: tuple[str, Grid]) -> tuple[str, Settings]:
    method, grid = system
    depth = min(100, int(np.unique(trial.topics, return_counts=True)[1].mean()))
    return method, max(ParameterGrid(grid), key=lambda s: trial.precision(method, s, depth))


def _rankings(systems: dict[str, tuple[str, Settings]], draw: Draw) -> dict[str, Ints]:
    found = {name: draw.rankings(*one) for name, one in systems.items()}
    with draw.gallery.collection(draw.rows) as collection:
        found[NO_LOG] = before = product_rankings(collection, draw)
        found[DEFAULT] = product_rankings(collection, draw) if teach(collection, draw) else before
    return found


def teach(collection: Collection, draw: Draw) -> bool:
    """Learn from the draw's log. Returns whether a model was adopted.

    Each group is a search: its images are marked yes, and as many of other topics no.
    """
    rng, lines = np.random.default_rng(0), []
    for number, group in enumerate(draw.groups):
        others = np.concatenate([g for n, g in enumerate(draw.groups) if n // 2 != number // 2])
        yes = draw.rows[group].tolist()
        no = draw.rows[rng.permutation(others)[: len(group)]].tolist()
        lines.append(json.dumps({"id": number, "like": yes[:1], "yes": yes[1:], "no": no}))
    collection.import_log(io.BytesIO("\n".join(lines).encode()))
    return collection.learn().adopted


def product_rankings(collection: Collection, draw: Draw) -> Ints:
    """In the form of `Draw.rankings`."""
    examples = draw.rows[draw.queries]
    searches = (collection.search(like=one, k=DEPTH - 1, record=False) for one in examples)
    found = np.column_stack([examples, [rows_of(search.hits) for search in searches]])
    return np.searchsorted(draw.rows, found)
