"""Judge relevance on each kind of request, by a fit that never saw that kind."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from likewise.evaluation.gallery import Gallery
from likewise.evaluation.parallel import each
from likewise.evaluation.relevance.fitting import fit, loss
from likewise.evaluation.relevance.photos import Photos
from likewise.evaluation.relevance.requests import KINDS, Library, Request
from likewise.evaluation.relevance.searching import MEASURES, Outcome, search
from likewise.evaluation.results import Figures, Study
from likewise.progress import Progress, silent, tracked
from likewise.ranking.settings import Settings

#: How many requests of each kind are put to each library.
REQUESTS = 5
SIZES = {"Under 100": 100, "Under 2,000": 2000, "Under 20,000": 20_000, "20,000 or more": np.inf}
#: Each takes one part of the model out.
ABLATIONS: dict[str, Callable[[Settings], Settings]] = {
    "Guesses": lambda s: replace(s, guesses=0),
    "Noes weaken guesses": lambda s: replace(s, guess_noes=0),
    "The background": lambda s: replace(s, background=1e-6),
    "Less background among few subjects": lambda s: replace(s, varied=1e-6),
    "Parts, for words": lambda s: replace(s, parts_in_words=0),
    "Parts, for looks": lambda s: replace(s, parts_in_looks=0),
    "Names": lambda s: replace(s, naming=(-99, 0, 0, 0)),
    "Marks move the border": lambda s: replace(s, most_marks=1e-6),
    "Marks reweigh signals": lambda s: replace(s, reweighing=0),
    "Valleys": lambda s: replace(s, valley=0),
}


class Trial(NamedTuple):
    library: Library
    requests: list[Request]
    seed: int


def trials(sources: Sequence[Photos], libraries: int, seed: int) -> list[Trial]:
    """So many libraries from each source, and twice as many from invented vectors.

    Cluttered photos are what most people have, so a source with boxes gives four times as many.
    """
    rng, drawn = np.random.default_rng(seed), []
    for _ in range(libraries):
        invented = [Photos.invented(rng, rng.choice([6, 12, 30, 80])) for _ in range(2)]
        for photos in (*sources, *invented):
            drawn += [Library(photos, rng) for _ in range(4 if photos.cut_outs else 1)]
    return [Trial(one, [*one.requests(REQUESTS)], int(rng.integers(2**31))) for one in drawn]


def run(
    trials: Sequence[Trial], settings: Settings, progress: Progress, kinds: Collection[str] = KINDS
) -> list[Outcome]:
    def work(trial: Trial) -> list[Outcome]:
        requests = [request for request in trial.requests if request.kind in kinds]
        return [*search(trial.library, requests, settings, trial.seed)] if requests else []

    return [outcome for its in each(work, trials, "Searching", progress) for outcome in its]


def relevance_study(
    sources: Sequence[Photos],
    libraries: int,
    seed: int,
    progress: Progress = silent,
    *,
    ablations: bool = False,
    largest: int = 100_000,
) -> Study:
    """`largest` is the size of one more library, of invented vectors."""
    shipped, rng = Settings.fitted(), np.random.default_rng(seed)
    taught = run(trials(sources, libraries, 2 * seed + 1), shipped, progress)
    unseen = trials(sources, libraries, 2 * seed + 2)
    large = Library(Photos.invented(rng, max(largest // 130, 2)), rng, whole=True)
    judged = []
    for kind in KINDS:
        settings = fit([one for one in taught if one.request.kind != kind], shipped)
        judged += run(
            [*unseen, Trial(large, [*large.requests(REQUESTS)], seed)], settings, progress, [kind]
        )
    first = [outcome for outcome in judged if not outcome.marks]
    tables = [
        _table("The first page, by kind of request", first, lambda one: one.request.kind),
        _table("By the number of images", first, _size),
        _table("By descriptions", first, _descriptions),
        _table("By the number of marks", judged, lambda one: f"{one.marks:2} marks"),
    ]
    if ablations:
        tables += _ablations(taught, unseen, fit(taught, shipped), progress)
    return Study(
        "Relevance",
        "Libraries are drawn from the sources: whole, long-tailed, even, of a few subjects, or of "
        "6 or 24 photos. Some get made-up descriptions. Each kind of request is judged on new "
        "libraries, with weights that were fitted to the other kinds alone. A quarter of the "
        "searches get simulated marks, 5% of them wrong. F1 is that of the hits of 0.5 or more. "
        "The Brier score is the squared error of the first 20 hits' relevance. Denied is how often "
        "a search counts no wanted image when there is one, and unsaid how often it counts some "
        "when there is none. The count's interval should hold the true count 90% of the time.",
        Gallery.empty(),
        [table for table in tables if table.found],
    )


def _table(title: str, outcomes: Sequence[Outcome], row: Callable[[Outcome], str]) -> Figures:
    table = Figures(title, MEASURES)
    for outcome in (one for one in outcomes if row(one)):
        table.add(row(outcome), *(outcome.measures.get(name) for name in MEASURES))
    return table


def _size(outcome: Outcome) -> str:
    return next(name for name, most in SIZES.items() if len(outcome.library.rows) < most)


def _descriptions(outcome: Outcome) -> str:
    """Only where there are words for descriptions to hold."""
    is_described = outcome.request.words and outcome.library.photos.subjects
    return f"{outcome.library.descriptions} descriptions" if is_described else ""


def _ablations(
    taught: list[Outcome], unseen: list[Trial], settings: Settings, progress: Progress
) -> Iterator[Figures]:
    whole = run(unseen, settings, progress)
    parts = Figures("What each part gains", ("AP", "F1", "Brier score"))
    for name, take_out in ABLATIONS.items():
        lacking = run(unseen, take_out(settings), progress)
        for measure, sign in zip(parts.measures, (1, 1, -1), strict=True):
            before, after = (_by_request(outcomes, measure) for outcomes in (lacking, whole))
            for key in after.keys() & before.keys():
                gain = sign * (after[key] - before[key])
                parts.add(name, *(gain if one == measure else None for one in parts.measures))
    yield parts
    cues = Figures("What each cue saves", ("Log loss",))
    used = {(n, cue) for one in taught for n, lesson in one.lessons.items() for cue in lesson.cues}
    for name, cue in tracked(sorted(used), "Fitting without each cue", progress):
        if cue != "one":
            lessons = [
                o._replace(lessons={name: o.lessons[name]}) for o in taught if name in o.lessons
            ]
            lacking_it = loss(whole, fit(lessons, settings, [cue]), name)
            cues.add(f"{name}: {cue}", 1 - loss(whole, settings, name) / lacking_it)
    yield cues


def _by_request(outcomes: list[Outcome], measure: str) -> dict[tuple[int, int], float]:
    return {
        (id(o.request), o.marks): o.measures[measure] for o in outcomes if measure in o.measures
    }
