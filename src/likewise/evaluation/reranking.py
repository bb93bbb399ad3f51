"""The codebook paper's experiments: rerank an engine's lists with each codebook."""

import re
from collections.abc import Iterable, Sequence
from contextlib import closing

import numpy as np

from likewise.arrays import Floats, Ints, top
from likewise.encoders.words import describe
from likewise.errors import LikewiseError
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.evaluation.listings import EngineList
from likewise.evaluation.parallel import each
from likewise.evaluation.results import DEFAULT, Plot, Study, Table
from likewise.learners.codebook import ERCF, Codebook, DiscriminativeCodebook, KMeansCodebook
from likewise.learners.codebook.base import Vocabulary, cluster
from likewise.learners.constraints import Constraints
from likewise.media.decoder import Decoder
from likewise.progress import Progress
from likewise.search.reranking.visual_words import WORDS, rerank_by_codebook

WEIGHTS = 0.01, 0.05, 0.2, 0.5, 1, 5
DEPTHS = 10, 20, 40, 60, 80, 100
#: Any 32 of SIFT's 128 dimensions keep most information, so bases differ only at smaller sizes.
DIMENSIONS = 2, 4, 8, 32
BASES = "Random", "PCA", "Learned"


class Control(Codebook):
    """k-means in a subspace that owes nothing to labels."""

    def __init__(
        self, n_words: int, *, assignment: str, n_components: int, principal: bool
    ) -> None:
        super().__init__(n_words, assignment=assignment)
        self.n_components, self.principal = n_components, principal

    def _learn(self, images: Sequence[Floats], given: Constraints | None) -> Vocabulary:
        sample, _ = self._sample(images)
        if self.principal:
            axes = np.linalg.eigh(np.cov(sample.T))[1][:, ::-1]
        else:  # seeded by the list, so that results average over random bases
            rng = np.random.default_rng(sample[0].view(np.uint32))
            axes = np.linalg.qr(rng.normal(size=(sample.shape[1],) * 2))[0]
        return cluster(sample, axes[:, : self.n_components], self.n_words)


def _codebooks() -> dict[str, Codebook]:
    codebooks: dict[str, Codebook] = {
        "k-means": KMeansCodebook(WORDS),
        "k-means, soft": KMeansCodebook(WORDS, assignment="soft"),
        "ERCF": ERCF(WORDS),
        "Discriminative": DiscriminativeCodebook(WORDS),
        "Discriminative, soft": DiscriminativeCodebook(WORDS, assignment="soft"),
    }
    for weight in WEIGHTS:
        codebooks[_weight_label(weight)] = DiscriminativeCodebook(
            WORDS, similar_weight=weight, objective="approximate"
        )
    for assignment in ("hard", "soft"):
        for count in DIMENSIONS:
            for basis in BASES:
                codebooks[_subspace_label(basis, assignment, count)] = (
                    DiscriminativeCodebook(WORDS, assignment=assignment, n_components=count)
                    if basis == "Learned"
                    else Control(
                        WORDS, assignment=assignment, n_components=count, principal=basis == "PCA"
                    )
                )
    return codebooks


def _weight_label(weight: float) -> str:
    return f"Equation (8), α = {weight}"


def _subspace_label(basis: str, assignment: str, dimensions: int) -> str:
    return f"{basis} basis of {dimensions}, {assignment}"


def codebook_study(
    gallery: Gallery, listings: dict[str, EngineList], kind: str, side: int, progress: Progress
) -> Study:
    if (folder := gallery.folder) is None:
        raise LikewiseError("Codebooks are learned from pictures. Give a folder, not vectors.")
    table = Table("Reranked lists", ("P@10", "P@20", "P@60", "AP@60", "AP@150"))
    everything = np.arange(len(gallery.names))
    with closing(Decoder()) as decoder, gallery.collection(everything) as collection:

        def rerank(listing: EngineList) -> dict[str, Ints]:
            rows = listing.rows
            pictures = (decoder.decode(folder / gallery.names[row], side).pixels for row in rows)
            images = [describe(picture, side) for picture in pictures]
            by_codebook = {
                name: rows[top(rerank_by_codebook(images, codebook), len(rows))]
                for name, codebook in _codebooks().items()
            }
            return {"Text order": rows, **by_codebook, DEFAULT: rows_of(collection.rerank(rows))}

        found = each(rerank, list(listings.values()), "Reranking", progress)
    for (query, listing), rankings in zip(listings.items(), found, strict=True):
        table.ask(query, listing.wanted)
        for name, ranking in rankings.items():
            table.runs[name][query] = ranking
    return Study(
        "Reranking with visual words",
        f"{len(listings)} {kind} lists, with pictures of {side} pixels. Each codebook, of {WORDS} "
        "words, is learned from one list, whose head is taken as relevant and whose tail as not. "
        "An SVM on the histograms then reorders the list.",
        gallery,
        [table],
        _plots(table),
    )


def _plots(table: Table) -> list[Plot]:
    def at_60(names: Iterable[str]) -> list[float]:
        return [table.mean(name, "P@60") for name in names]

    by_depth = table.curve("P", DEPTHS, "Precision")
    by_depth.lines = {n: one for n, one in by_depth.lines.items() if not re.search(r"\d", n)}
    by_weight = {n: (WEIGHTS, at_60([n] * len(WEIGHTS))) for n in ("Text order", "k-means")}
    by_weight["Discriminative, (8)"] = WEIGHTS, at_60(map(_weight_label, WEIGHTS))
    plots = [
        by_depth,
        Plot("The weight of similar pairs", "α", "P@60, %", dict(by_weight), log_x=True),
    ]
    for kind in ("hard", "soft"):
        lines = {
            b: (DIMENSIONS, at_60(_subspace_label(b, kind, n) for n in DIMENSIONS)) for b in BASES
        }
        plots.append(Plot(f"Subspaces, {kind}", "Dimensions", "P@60, %", dict(lines), log_x=True))
    return plots
