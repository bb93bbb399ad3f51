"""The codebook paper's experiments: rerank an engine's lists with each codebook."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import product
from typing import Any

import numpy as np

from likewise.common.arguments import Place, as_path
from likewise.common.arrays import Floats, Ints, top
from likewise.encoders.words import describe
from likewise.errors import LikewiseError
from likewise.evaluation.engine_lists import EngineList, real_lists, searched_lists, simulated_lists
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.evaluation.results import DEFAULT, Plot, Query, Result, Table
from likewise.learners.codebook import ERCF, Codebook, DiscriminativeCodebook, KMeansCodebook
from likewise.learners.codebook.base import Vocabulary, cluster
from likewise.learners.constraints import Constraints
from likewise.media.decoder_pool import Decoder
from likewise.search.reranking.visual_words import WORDS, rerank_by_codebook

WEIGHTS = 0.01, 0.05, 0.2, 0.5, 1, 5
DEPTHS = 10, 20, 40, 60, 80, 100
#: Any 32 of SIFT's 128 dimensions keep most information, so bases differ only at smaller sizes.
DIMENSIONS = 2, 4, 8, 32
BASES = "Random", "PCA", "Learned"
ENGINE, WEIGHTED, SUBSPACE = "Text order", "Equation (8), α = {}", "{} basis of {}, {}"


class Control(Codebook):
    """k-means in a subspace that owes nothing to labels."""

    def __init__(self, n_words: int, assignment: str, n_components: int, basis: str) -> None:
        super().__init__(n_words, assignment=assignment)
        self.n_components, self.basis = n_components, basis

    def _learn(self, images: Sequence[Floats], given: Constraints | None) -> Vocabulary:
        sample, _ = self._sample(images)
        if self.basis == "PCA":
            axes = np.linalg.eigh(np.cov(sample.T))[1][:, ::-1]
        else:  # seeded by the list, so that results average over random bases
            rng = np.random.default_rng(sample[0].view(np.uint32))
            axes = np.linalg.qr(rng.normal(size=(sample.shape[1],) * 2))[0]
        return cluster(sample, axes[:, : self.n_components], self.n_words)


def run(
    gallery: Gallery,
    experiment: Experiment,
    *,
    queries: int = 30,
    searched: bool = False,
    run: Place | None = None,
    qrels: Place | None = None,
    side: int = 192,
) -> Result:
    if (folder := gallery.folder) is None:
        raise LikewiseError("Codebooks are learned from pictures. Give a folder, not vectors.")
    if (run is None) != (qrels is None) or (run and searched):
        raise LikewiseError("run and qrels go together, and not with searched.")
    if run and qrels:
        kind, lists = "given", real_lists(gallery, as_path(run), as_path(qrels))
    elif searched:
        kind, lists = "searched", searched_lists(gallery, queries, experiment.rng())
    else:
        kind, lists = "simulated", simulated_lists(gallery, queries, experiment.rng())
    main: dict[str, Any] = {
        ENGINE: ENGINE,
        "k-means": KMeansCodebook(WORDS),
        "k-means, soft": KMeansCodebook(WORDS, assignment="soft"),
        "ERCF": ERCF(WORDS),
        "Discriminative": DiscriminativeCodebook(WORDS),
        "Discriminative, soft": DiscriminativeCodebook(WORDS, assignment="soft"),
    }
    methods = experiment.chosen(main | (swept := _swept()) | {DEFAULT: DEFAULT}, lambda own: own)
    table = Table("Reranked lists", ("P@10", "P@20", "P@60", "AP@60", "AP@150"))
    with closing(Decoder()) as decoder, gallery.collection() as collection:

        def rerank(listed: EngineList) -> dict[str, Ints]:
            rows, _ = listed
            pictures = (decoder.decode(folder / gallery.names[row], side).pixels for row in rows)
            images = [describe(picture, side) for picture in pictures]
            return {
                title: (rows if one == ENGINE else rows_of(collection.rerank(rows)))
                if isinstance(one, str)
                else rows[top(rerank_by_codebook(images, experiment.fresh(one)), len(rows))]
                for title, one in methods.items()
            }

        found = experiment.each(rerank, list(lists.values()), "Reranking")
    for (name, (_, wanted)), rankings in zip(lists.items(), found, strict=True):
        table.judge(Query(name, wanted), rankings)
    by_depth = table.curve("P", DEPTHS, "Precision")
    if with_sweeps := experiment.methods is None:
        by_depth.lines = {name: line for name, line in by_depth.lines.items() if name not in swept}
    return Result(
        "Reranking with visual words",
        f"{len(lists)} {kind} lists, with pictures of {side} pixels. Each codebook is learned from "
        "one list, whose head is taken as relevant and whose tail as not. An SVM on the histograms "
        f"then reorders the list. The built-in codebooks have {WORDS} words.",
        [table],
        [by_depth, *(_sweep_plots(table) if with_sweeps else ())],
    )


def _swept() -> dict[str, Codebook]:
    codebooks: dict[str, Codebook] = {}
    for weight in WEIGHTS:
        codebook = DiscriminativeCodebook(WORDS, similar_weight=weight, objective="approximate")
        codebooks[WEIGHTED.format(weight)] = codebook
    for assignment, count, basis in product(("hard", "soft"), DIMENSIONS, BASES):
        learned = DiscriminativeCodebook(WORDS, assignment=assignment, n_components=count)
        codebooks[SUBSPACE.format(basis, count, assignment)] = (
            learned if basis == "Learned" else Control(WORDS, assignment, count, basis)
        )
    return codebooks


def _sweep_plots(table: Table) -> Iterable[Plot]:
    at_60 = {name: table.mean(name, "P@60") for name in table.runs}
    by_weight = {name: (WEIGHTS, [at_60[name]] * len(WEIGHTS)) for name in (ENGINE, "k-means")}
    by_weight["Discriminative, (8)"] = WEIGHTS, [at_60[WEIGHTED.format(w)] for w in WEIGHTS]
    yield Plot("The weight of similar pairs", "α", "P@60, %", by_weight, log_x=True)
    for kind in ("hard", "soft"):
        lines = {
            b: (DIMENSIONS, [at_60[SUBSPACE.format(b, n, kind)] for n in DIMENSIONS]) for b in BASES
        }
        yield Plot(f"Subspaces, {kind}", "Dimensions", "P@60, %", lines, log_x=True)
