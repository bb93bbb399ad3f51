"""`eval relevance`: measure how well relevance is calibrated, and what each cue adds."""

from collections.abc import Sequence

import numpy as np

from likewise.common.progress import Progress, tracked
from likewise.errors import LikewiseError
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.relevance.fitting import chances, fit
from likewise.evaluation.relevance.sources import Source
from likewise.evaluation.relevance.trials import MEASURES, Outcome, search_all
from likewise.evaluation.results import Result, Table
from likewise.ranking.prior.weights import fitted

#: The regressions whose chances multiply in a search by example, and in one by words.
PRODUCTS = ("any is alike", "this is alike"), ("any shows", "this shows")


def run(
    sources: Sequence[Source],
    experiment: Experiment,
    *,
    libraries: int = 8,
    ablations: bool = False,
) -> Result:
    if not sources:
        raise LikewiseError("Give at least one source.")
    outcomes = search_all(sources, experiment, libraries)
    by_kind = Table("The first page, by kind of request", MEASURES, paired=False)
    by_marks = Table("By the number of marks", MEASURES, paired=False)
    for number, one in enumerate(outcomes):
        by_marks.add(f"{one.marks:2} marks", f"q{number}", *one.measures())
        if not one.marks:
            by_kind.add(one.kind, f"q{number}", *one.measures())
    return Result(
        "Relevance",
        "Libraries are drawn from the sources: whole, long-tailed, of twelve photos, or of a few "
        "subjects. A fifth of the searches get simulated marks, 5% of them wrong. F1 is that of "
        "the hits of 0.5 or more. The Brier score is the squared error of the first 20 hits' "
        "relevance. Denied is how often a subject that is there has no match, and an alarm is a "
        "match for one that is not. The count's interval should hold nine times in ten.",
        [by_kind, by_marks, *([ablate(outcomes, experiment.progress)] if ablations else ())],
    )


def ablate(outcomes: Sequence[Outcome], progress: Progress) -> Table:
    """Each source is judged by a fit to the others, or if there is no other, to itself."""
    table = Table("What each cue gains", ("F1", "Brier score", "Alarm"), paired=False)
    cues = {cue for one in outcomes for its in one.lessons.values() for cue in its}
    for source in tracked(sorted({one.source for one in outcomes}), "Fitting", progress):
        own = {f"q{n}": one for n, one in enumerate(outcomes) if one.source == source}
        others = [one for one in outcomes if one.source != source] or outcomes
        whole = fit(others, fitted())
        for cue in sorted(cues):
            lacking = fit(others, fitted(), [cue])
            for query, one in own.items():
                names = next((n for n in PRODUCTS if n[-1] in one.lessons), ())
                if any(cue in one.lessons.get(name, ()) for name in names):
                    both = (one._replace(chances=chances(one, names, w)) for w in (whole, lacking))
                    measures = np.array([outcome.measures() for outcome in both], float)
                    gains = dict(zip(MEASURES, measures[0] - measures[1], strict=True))
                    table.add(cue, query, gains["F1"], -gains["Brier score"], -gains["Alarm"])
    return table
