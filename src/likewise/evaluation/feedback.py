"""Fig. 10 of the CPSL paper: rounds of marks within one search, with no log."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from likewise import Collection
from likewise.common.arrays import Bools, Floats, Ints, top
from likewise.encoders import create
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.evaluation.results import DEFAULT, Plot, Query, Result, Table
from likewise.ranking.marks.svm import TUNED, UNLABELLED, Setting, feedback_scores

PAGE, MOST_YES, DEPTH = 20, 3, 100
MEASURES = "P@50", "P@100"
#: LIBSVM's defaults are C = 1 and γ = 1 / width, which for vectors of length one is γ = 1.
SETTINGS = {"": TUNED, ", untuned": Setting(1, 1)}
#: The first ranking, and a function from the newest yeses and noes to the next ranking.
Session = tuple[Ints, Callable[[Ints, Ints], Ints]]


def run(gallery: Gallery, experiment: Experiment, *, queries: int = 200, rounds: int = 6) -> Result:
    topics, encoder = gallery.topics, gallery.paper_encoder
    shuffled, points = experiment.rng().permutation(len(topics)), gallery.vectors(encoder)
    examples, numbers = shuffled[:queries].tolist(), list(range(1, rounds + 1))
    points = create(encoder).blank_model(points).features(points)
    note = "The query and the images marked yes count among the hits, and head each ranking."
    tables = [Table(f"After round {number}", MEASURES, note) for number in numbers]

    def by_paper(name: str, setting: Setting, marked: Floats, wanted: Bools) -> Floats:
        return feedback_scores(
            name, marked, wanted, points[shuffled[-UNLABELLED:]], points, setting
        )

    def by_classifier(estimator: Any, marked: Floats, wanted: Bools) -> Any:
        (own := experiment.fresh(estimator)).fit(marked, wanted)
        if hasattr(own, "decision_function"):
            return own.decision_function(points.copy())
        return own.predict_proba(points.copy())[:, 1]

    with gallery.collection(encoder=encoder) as same, gallery.collection() as default:
        first = {example: _by_likewise(same, example)[0] for example in examples}
        scored = partial(_by_scores, points, first)
        built_in: dict[str, Callable[[int], Session]] = {
            name + suffix: partial(scored, partial(by_paper, name.lower(), setting))
            for suffix, setting in SETTINGS.items()
            for name in ("SVM", "CPSL-I", "CPSL-II")
        }
        built_in["Likewise's ranker, same vectors"] = partial(_by_likewise, same)
        built_in[DEFAULT] = partial(_by_likewise, default)
        methods = experiment.chosen(built_in, lambda m: partial(scored, partial(by_classifier, m)))
        for name, method in methods.items():
            found = experiment.each(partial(_rounds, method, topics, rounds), examples, name)
            for example, rankings in zip(examples, found, strict=True):
                query = Query(f"q{example}", np.flatnonzero(topics == topics[example]), example)
                for table, ranking in zip(tables, rankings, strict=True):
                    table.judge(query, {name: ranking})
    curves = {n: {m: (numbers, [t.mean(m, n) for t in tables]) for m in methods} for n in MEASURES}
    return Result(
        "Rounds of marks",
        f"{len(examples)} queries on {len(topics):,} images. In each round a simulated user marks "
        f"the first {MOST_YES} wanted hits of the top {PAGE} yes, and all the unwanted ones no. "
        "Until a search has a no, classifiers go down Likewise's first ranking. Untuned SVMs have "
        "LIBSVM's defaults.",
        [tables[0], tables[-1]][: len(tables)],
        [Plot(name, "Round", f"{name}, %", lines) for name, lines in curves.items()],
    )


def _rounds(
    method: Callable[[int], Session], topics: Ints, rounds: int, example: int
) -> list[Ints]:
    (ranking, mark), liked, rankings = method(example), np.array([example]), []
    for _ in range(rounds):
        page = ranking[:PAGE]
        is_wanted = topics[page] == topics[example]
        ranking = mark(yes := page[is_wanted][:MOST_YES], page[~is_wanted])
        liked = np.r_[liked, yes]
        rankings.append(np.r_[liked, ranking][:DEPTH])
    return rankings


def _by_likewise(collection: Collection, example: int) -> Session:
    search = collection.search(like=example, k=DEPTH, record=False)

    def mark(yes: Ints, no: Ints) -> Ints:
        search.mark(yes, no)
        return rows_of(search.hits)

    return rows_of(search.hits), mark


def _by_scores(
    points: Floats, first: dict[int, Ints], score: Callable[..., Floats], example: int
) -> Session:
    verdicts = {example: True}

    def mark(yes: Ints, no: Ints) -> Ints:
        verdicts.update(dict.fromkeys(yes.tolist(), True) | dict.fromkeys(no.tolist(), False))
        rows, wanted, ranking = list(verdicts), np.array(list(verdicts.values())), first[example]
        if not wanted.all():
            ranking = top(score(points[rows], wanted), DEPTH + len(rows))
        return ranking[~np.isin(ranking, rows)]

    return first[example], mark
