"""Figs. 11 to 13 of the CPSL paper: how its settings matter."""

import numpy as np

from likewise.evaluation.draws import Draw, Settings, paper_settings
from likewise.evaluation.gallery import Gallery
from likewise.evaluation.results import DEFAULT, Plot, Study, Table
from likewise.evaluation.tables import LOG_SIZES, product_rankings, teach
from likewise.progress import Progress, tracked

SIMILAR = 1, 2, 4, 8, 12
DISSIMILAR = 2, 5, 10, 15, 25
GEOMETRY_WEIGHTS = 0, 1, 2, 5, 10, 20, 50
DIMENSIONS = 3, 5, 7, 9, 11, 14, 17, 22, 30, 50
QUERIES = 300


def parameters_study(gallery: Gallery, draws: int, seed: int, progress: Progress) -> Study:
    study = Study(
        "CPSL's settings",
        f"P@50 over {draws} draws of the tables' protocol, with one or two settings moved from "
        "the published ones. These curves describe the method; nothing is chosen from them.",
        gallery,
    )
    for size in LOG_SIZES:
        _sweep(study, size, draws, seed, progress)
    return study


def _sweep(study: Study, size: int, draws: int, seed: int, progress: Progress) -> None:
    changes: dict[str, Settings] = {"As published": {}}
    changes |= {f"β₁ = {weight}": {"geometry_weight": weight} for weight in GEOMETRY_WEIGHTS}
    changes |= {f"{count} dimensions": {"n_components": count} for count in DIMENSIONS}
    changes |= {
        f"k₁ = {k1}, k₂ = {k2}, β₁ = 0": {"n_similar": k1, "n_dissimilar": k2, "geometry_weight": 0}
        for k1 in SIMILAR
        for k2 in DISSIMILAR
    }
    table = Table(f"A log of {size} images", ["P@50"])
    everything = np.arange(len(study.gallery.names))
    for number in tracked(range(draws), f"Sweeping, {size}", progress):
        draw = Draw.make(
            study.gallery, everything, size, QUERIES, np.random.default_rng([seed, number])
        )
        rankings = {
            name: draw.rankings("cpsl", paper_settings(size) | change)[:, :50]
            for name, change in changes.items()
        }
        with study.gallery.collection(draw.rows) as collection:
            teach(collection, draw)
            rankings[DEFAULT] = product_rankings(collection, draw)[:, :50]
        draw.enter(table, number, rankings)
    score = {name: table.mean(name, "P@50") for name in changes}
    weights = [score[f"β₁ = {weight}"] for weight in GEOMETRY_WEIGHTS]
    dimensions = [score[f"{count} dimensions"] for count in DIMENSIONS]
    neighbours = {
        f"k₂ = {k2}": (SIMILAR, [score[f"k₁ = {k1}, k₂ = {k2}, β₁ = 0"] for k1 in SIMILAR])
        for k2 in DISSIMILAR
    }
    study.tables.append(table)
    study.plots += [
        Plot(table.title, "Similar neighbours, k₁", "P@50, %", dict(neighbours)),
        Plot(
            table.title, "Geometry's weight, β₁", "P@50, %", {"CPSL": (GEOMETRY_WEIGHTS, weights)}
        ),
        Plot(table.title, "Dimensions", "P@50, %", {"CPSL": (DIMENSIONS, dimensions)}),
    ]
    study.finding += (
        f"With {size} images, the best β₁ is {GEOMETRY_WEIGHTS[np.argmax(weights)]}, "
        f"and the best dimension is {DIMENSIONS[np.argmax(dimensions)]}. "
    )
