"""The codebook paper's experiments: rerank an engine's lists with each codebook."""

from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from likewise.arrays import Ints, top
from likewise.encoders.words import SIDE, describe
from likewise.errors import LikewiseError
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.evaluation.results import DEFAULT, Plot, Study, Table
from likewise.exchange import files, lists
from likewise.exchange.log_formats import read_lines
from likewise.learners.codebook import ERCF, Codebook, DiscriminativeCodebook, KMeansCodebook
from likewise.media.decoder import Decoder
from likewise.progress import Progress, tracked
from likewise.ranking.visual_words import WORDS, rerank_by_codebook

WEIGHTS = 0.01, 0.05, 0.2, 0.5, 1, 5
DEPTHS = 10, 20, 40, 60, 80, 100


class Listing(NamedTuple):
    """An engine's list, and which of its rows are relevant."""

    rows: Ints
    wanted: Ints


def simulated_lists(gallery: Gallery, count: int, seed: int) -> dict[str, Listing]:
    """Each list holds a topic, a rival sense and clutter, in an order that favours the topic."""
    rng, topics, found = np.random.default_rng(seed), gallery.topics, {}
    for number, topic in enumerate(np.resize(rng.permutation(gallery.usable_topics()), count)):
        rival = rng.choice(np.setdiff1d(gallery.usable_topics(), topic))
        shares = (topics == topic, 60), (topics == rival, 25), (topics != topic, 65)
        parts = [rng.permutation(np.flatnonzero(members))[:most] for members, most in shares]
        rows = np.unique(np.concatenate(parts))
        rows = rows[np.argsort(rng.normal(size=len(rows)) - 0.7 * (topics[rows] == topic))]
        found[f"q{number}"] = Listing(rows, parts[0])
    return found


def real_lists(gallery: Gallery, run: Path, qrels: Path) -> dict[str, Listing]:
    """A run names each image by its path in the folder, or by its file's name or stem."""
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(gallery.names):
        path = PurePosixPath(name)
        for alias in {name, path.name, path.stem, str(path.with_suffix(""))}:
            rows.setdefault(alias, []).append(row)
    relevant: dict[str, set[int]] = {}
    for _, line in read_lines(files.read_text(qrels)):
        for name in line.get("yes", ()):
            relevant.setdefault(str(line.get("id")), set()).update(rows.get(name, ()))
    found = {}
    for query, lines in lists.read_run(files.read_text(run)).items():
        for line in lines:
            if len(matches := rows.get(line.name, ())) != 1:
                raise LikewiseError(
                    f"The run's {line.name!r} matches {len(matches)} pictures, not 1."
                )
        if relevant.get(query):
            listed = list(dict.fromkeys(rows[line.name][0] for line in lines))
            found[query] = Listing(np.array(listed), np.array(sorted(relevant[query])))
    if not found:
        raise LikewiseError(f"No query of {run} has a relevant image in {qrels}.")
    return found


def codebook_study(
    gallery: Gallery, listings: dict[str, Listing], simulated: bool, progress: Progress
) -> Study:
    if gallery.folder is None:
        raise LikewiseError("Codebooks are learned from pictures. Give a folder, not vectors.")
    codebooks: dict[str, Codebook] = {
        "k-means": KMeansCodebook(WORDS),
        "k-means, soft": KMeansCodebook(WORDS, assignment="soft"),
        "ERCF": ERCF(WORDS),
        "Discriminative": DiscriminativeCodebook(WORDS),
        "Discriminative, soft": DiscriminativeCodebook(WORDS, assignment="soft"),
    }
    sweep = {
        f"Equation (8), α = {weight}": DiscriminativeCodebook(
            WORDS, similar_weight=weight, objective="approximate"
        )
        for weight in WEIGHTS
    }
    table = Table("Reranked lists", ("P@10", "P@20", "P@60", "AP@60", "AP@150"))
    everything = np.arange(len(gallery.names))
    with closing(Decoder()) as decoder, gallery.collection(everything) as collection:
        for query, (rows, wanted) in tracked(list(listings.items()), "Reranking", progress):
            paths = (gallery.folder / gallery.names[row] for row in rows)
            images = [describe(decoder.decode(path, SIDE).pixels) for path in paths]
            table.ask(query, wanted)
            table.runs["Text order"][query] = rows
            for name, codebook in (codebooks | sweep).items():
                table.runs[name][query] = rows[top(rerank_by_codebook(images, codebook), len(rows))]
            table.runs[DEFAULT][query] = rows_of(collection.rerank(rows))
    by_depth = table.curve("P", DEPTHS, "Precision")
    by_depth.lines = {name: line for name, line in by_depth.lines.items() if name not in sweep}
    by_weight = {
        n: (WEIGHTS, [table.mean(n, "P@60")] * len(WEIGHTS)) for n in ("Text order", "k-means")
    }
    by_weight["Discriminative, (8)"] = WEIGHTS, [table.mean(name, "P@60") for name in sweep]
    return Study(
        "Reranking with visual words",
        f"{len(listings)} {'simulated ' if simulated else ''}lists. Each codebook, of {WORDS} "
        "words, is learned from one list, whose head is taken as relevant and whose tail as not. "
        "An SVM on the histograms then reorders the list.",
        gallery,
        [table],
        [
            by_depth,
            Plot("The weight of similar pairs", "α", "P@60, %", dict(by_weight), log_x=True),
        ],
    )
