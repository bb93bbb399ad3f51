"""Is relevance true? The product's searches are judged, and each cue by a fit to other sources."""

from collections.abc import Callable, Sequence

import numpy as np

from likewise.evaluation.gallery import Gallery
from likewise.evaluation.relevance.fitting import chances, fit
from likewise.evaluation.relevance.sources import Source
from likewise.evaluation.relevance.trials import MEASURES, Outcome, run
from likewise.evaluation.results import Figures, Study
from likewise.progress import Progress, silent, tracked
from likewise.ranking.weights import fitted

#: The regressions whose chances multiply in a search by example, and in one by words.
PRODUCTS = ("any is alike", "this is alike"), ("any shows", "this shows")


def relevance_study(
    sources: Sequence[Source],
    libraries: int,
    seed: int,
    progress: Progress = silent,
    *,
    ablations: bool = False,
) -> Study:
    outcomes = run(sources, libraries, seed, progress)
    first = [outcome for outcome in outcomes if not outcome.marks]
    tables = [
        _table("The first page, by kind of request", first, lambda one: one.kind),
        _table("By the number of marks", outcomes, lambda one: f"{one.marks:2} marks"),
        *([ablate(outcomes, progress)] if ablations else ()),
    ]
    return Study(
        "Relevance",
        "Libraries are drawn from the sources: whole, long-tailed, of twelve photos, or of a few "
        "subjects. A fifth of the searches get simulated marks, 5% of them wrong. F1 is that of "
        "the hits of 0.5 or more. The Brier score is the squared error of the first 20 hits' "
        "relevance. Denied is how often a subject that is there has no match, and an alarm is a "
        "match for one that is not. The count's interval should hold nine times in ten.",
        Gallery.empty(),
        tables,
    )


def ablate(outcomes: Sequence[Outcome], progress: Progress) -> Figures:
    """Each source is judged by a fit to the others, or if there is no other, to itself."""
    table = Figures("What each cue gains", ("F1", "Brier score", "Alarm"))
    cues = {cue for one in outcomes for its in one.lessons.values() for cue in its}
    for source in tracked(sorted({one.source for one in outcomes}), "Fitting", progress):
        own = [one for one in outcomes if one.source == source]
        others = [one for one in outcomes if one.source != source] or own
        whole = fit(others, fitted())
        for cue in sorted(cues):
            lacking = fit(others, fitted(), [cue])
            for one in own:
                names = next((n for n in PRODUCTS if n[-1] in one.lessons), ())
                if any(cue in one.lessons.get(name, ()) for name in names):
                    each = (
                        one._replace(chances=chances(one, names, w)).measures()
                        for w in (whole, lacking)
                    )
                    gains = dict(zip(MEASURES, np.subtract(*np.array([*each], float)), strict=True))
                    signed = gains["F1"], -gains["Brier score"], -gains["Alarm"]
                    table.add(cue, *(None if np.isnan(gain) else gain for gain in signed))
    return table


def _table(title: str, outcomes: Sequence[Outcome], row: Callable[[Outcome], str]) -> Figures:
    table = Figures(title, MEASURES)
    for outcome in outcomes:
        table.add(row(outcome), *outcome.measures())
    return table
