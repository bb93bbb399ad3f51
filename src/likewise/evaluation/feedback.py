"""Fig. 10 of the CPSL paper: rounds of marks within one search, with no log."""

from collections.abc import Callable
from functools import partial

import numpy as np

from likewise.arrays import Floats, Ints, top
from likewise.collection import Collection
from likewise.encoders import create
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.evaluation.parallel import each
from likewise.evaluation.results import DEFAULT, Plot, Study, Table
from likewise.progress import Progress
from likewise.ranking.feedback import TUNED, UNLABELLED, Setting, feedback_scores

PAGE, MOST_YES, DEPTH = 20, 3, 100
#: LIBSVM's defaults are C = 1 and γ = 1 / width, which for vectors of length one is γ = 1.
SETTINGS = {"": TUNED, ", untuned": Setting(1, 1)}

#: Given an example, the first ranking, and a function from the newest marks to the next ranking.
System = Callable[[int], tuple[Ints, Callable[[Ints, Ints], Ints]]]


def feedback_study(
    gallery: Gallery, queries: int, rounds: int, seed: int, progress: Progress
) -> Study:
    everything, topics = np.arange(len(gallery.names)), gallery.topics
    shuffled, vectors = np.random.default_rng(seed).permutation(everything), gallery.paper_encoder
    examples, numbers = shuffled[:queries].tolist(), range(1, rounds + 1)
    points = gallery.vectors(vectors)
    points = create(vectors).blank_model(points).features(points)
    tables = [Table(f"After round {number}", ("P@50", "P@100")) for number in numbers]
    with gallery.collection(everything, vectors) as same, gallery.collection(everything) as own:
        first = {example: _by_likewise(same, example)[0] for example in examples}
        by_paper = partial(_by_paper, points, points[shuffled[-UNLABELLED:]], first)
        systems: dict[str, System] = {
            name + suffix: partial(by_paper, name.lower(), setting)
            for suffix, setting in SETTINGS.items()
            for name in ("SVM", "CPSL-I", "CPSL-II")
        }
        systems["Likewise's ranker, same vectors"] = partial(_by_likewise, same)
        systems[DEFAULT] = partial(_by_likewise, own)
        for name, system in systems.items():
            found = each(partial(_rounds, system, topics, rounds), examples, name, progress)
            for example, rankings in zip(examples, found, strict=True):
                for table, ranking in zip(tables, rankings, strict=True):
                    table.ask(f"q{example}", np.flatnonzero(topics == topics[example]), example)
                    table.runs[name][f"q{example}"] = ranking
    return Study(
        "Rounds of marks",
        f"{len(examples)} queries on the whole gallery. In each round a simulated user marks the "
        f"first {MOST_YES} wanted hits of the top {PAGE} yes, and all the unwanted ones no. The "
        "example and the images marked yes head each ranking. Until a search has a no, the "
        "paper's methods go down Likewise's first ranking. Untuned SVMs have LIBSVM's defaults.",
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


def _rounds(system: System, topics: Ints, rounds: int, example: int) -> list[Ints]:
    (ranking, mark), liked, rankings = system(example), np.array([example]), []
    for _ in range(rounds):
        page = ranking[:PAGE]
        is_wanted = topics[page] == topics[example]
        ranking = mark(yes := page[is_wanted][:MOST_YES], page[~is_wanted])
        liked = np.r_[liked, yes]
        rankings.append(np.r_[liked, ranking][:DEPTH])
    return rankings


def _by_likewise(collection: Collection, example: int) -> tuple[Ints, Callable[[Ints, Ints], Ints]]:
    search = collection.search(like=example, k=DEPTH, record=False)

    def mark(yes: Ints, no: Ints) -> Ints:
        search.mark(yes, no)
        return rows_of(search.hits)

    return rows_of(search.hits), mark


def _by_paper(
    points: Floats,
    unlabelled: Floats,
    first: dict[int, Ints],
    method: str,
    setting: Setting,
    example: int,
) -> tuple[Ints, Callable[[Ints, Ints], Ints]]:
    verdicts = {example: True}

    def mark(yes: Ints, no: Ints) -> Ints:
        verdicts.update(dict.fromkeys(yes.tolist(), True) | dict.fromkeys(no.tolist(), False))
        rows, wanted, ranking = list(verdicts), np.array(list(verdicts.values())), first[example]
        if not wanted.all():
            scores = feedback_scores(method, points[rows], wanted, unlabelled, points, setting)
            ranking = top(scores, DEPTH + len(rows))
        return ranking[~np.isin(ranking, rows)]

    return first[example], mark
