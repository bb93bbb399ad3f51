"""Fig. 10 of the CPSL paper: rounds of marks within one search, with no log."""

from collections.abc import Iterator

import numpy as np

from likewise.arrays import Bools, Ints
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.evaluation.results import DEFAULT, Plot, Study, Table
from likewise.progress import Progress, tracked
from likewise.search import Search

PAGE, MOST_YES, DEPTH = 20, 3, 100


def feedback_study(
    gallery: Gallery, queries: int, rounds: int, seed: int, progress: Progress
) -> Study:
    everything, topics, features = (
        np.arange(len(gallery.names)),
        gallery.topics,
        gallery.paper_encoder,
    )
    examples = np.random.default_rng(seed).permutation(everything)[:queries]
    systems = {name: (name.lower(), features) for name in ("SVM", "CPSL-I", "CPSL-II")}
    systems["Likewise's ranker, same vectors"] = "auto", features
    systems[DEFAULT] = "auto", gallery.default
    tables = [Table(f"After round {number}", ("P@50", "P@100")) for number in range(1, rounds + 1)]
    for system, (method, encoder) in systems.items():
        with gallery.collection(everything, encoder) as collection:
            for example in tracked(examples.tolist(), system, progress):
                search = collection.search(like=example, k=DEPTH, record=False, method=method)
                is_wanted = topics == topics[example]
                for table, ranking in zip(tables, _rounds(search, is_wanted), strict=False):
                    table.ask(f"q{example}", np.flatnonzero(is_wanted), example)
                    table.runs[system][f"q{example}"] = np.r_[example, ranking][:DEPTH]
    numbers = range(1, rounds + 1)
    return Study(
        "Rounds of marks",
        f"{len(examples)} queries on the whole gallery. In each round a simulated user marks the "
        f"first {MOST_YES} wanted hits of the top {PAGE} yes, and all the unwanted ones no. The "
        "example and the images marked yes head each ranking. Until a search has both a yes and "
        "a no, every method ranks as Likewise does.",
        gallery,
        [tables[0], tables[-1]][: len(tables)],
        [
            Plot(
                name,
                "Round",
                f"{name}, %",
                {s: (numbers, [t.mean(s, name) for t in tables]) for s in systems},
            )
            for name in ("P@50", "P@100")
        ],
    )


def _rounds(search: Search, is_wanted: Bools) -> Iterator[Ints]:
    while True:
        page = rows_of(search.hits[:PAGE])
        search.mark(page[is_wanted[page]][:MOST_YES], page[~is_wanted[page]])
        yield np.r_[np.array(search.entry.yes, np.int64), rows_of(search.hits)]
