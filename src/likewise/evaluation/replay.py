"""Has learning helped us? Replay a collection's own log in time order."""

import numpy as np

from likewise import Collection
from likewise.common.arrays import top
from likewise.common.progress import tracked
from likewise.errors import LikewiseError
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.results import DEFAULT, NO_LOG, Plot, Query, Result, Table
from likewise.learning.cross_validation import HeldOutScorer
from likewise.learning.evidence import at_most
from likewise.learning.selection import select

STAGES = 4
TESTED_IN_A_STAGE = 1000
MEASURE = "AP@100"


def run(collection: Collection, experiment: Experiment) -> Result:
    table = Table("Later searches", ("P@5", MEASURE))
    curves: dict[str, tuple[list[float], list[float]]] = {NO_LOG: ([], []), DEFAULT: ([], [])}
    evidence, ids, blank = collection._evidence()
    scorer = HeldOutScorer(evidence)
    _, *later = np.array_split(np.arange(len(evidence.searches)), STAGES + 1)
    for stage in tracked(list(filter(len, later)), "Replaying", experiment.progress):
        model = select(evidence.only(np.arange(stage[0])), blank).model
        tested = at_most(stage, TESTED_IN_A_STAGE)
        for method, theirs in ((NO_LOG, blank), (DEFAULT, model or blank)):
            scores = []
            for page in (page for page in scorer.pages(theirs, tested) if page.search.no):
                query = Query(f"s{tested[page.position]}", page.rows[page.search.yes])
                marked = page.rows[page.search.yes + page.search.no]
                table.judge(query, {method: marked[top(page.scores, 100)]})
                scores.append(table.values[method][MEASURE][query.name])
            if scores:
                curves[method][0].append(int(stage[0]))
                curves[method][1].append(float(np.mean(scores)))
    if len(table.queries) < 2:
        raise LikewiseError(
            "The log is too small to replay. It needs searches with yes and no marks."
        )
    before, after = (cells[MEASURE] for cells in table.cells().values())
    verb = "helped" if after.mean > before.mean else "harmed"
    if after.p is None or after.p >= 0.05:
        verb = "made no clear difference"
    return Result(
        "Has learning helped us?",
        f"The log is cut into {STAGES + 1} parts, in time order. Each part is ranked by what "
        "`learn` makes of the parts before it. A ranking holds the images that were marked in "
        "that search, and uses only its query. Marks exist only on what was shown, which "
        "flatters the ranking that showed them.",
        [table],
        [Plot("As the log grew", "Earlier searches", f"{MEASURE}, %", curves)],
        finding=f"Learning {verb}: {MEASURE} went from {before.mean:.1f} to {after.mean:.1f}.",
        names=[id_ or f"unmarked-{row}" for row, id_ in enumerate(ids)],
    )
