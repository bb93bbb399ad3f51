"""Has learning helped us? Replay a collection's own log in time order."""

import numpy as np

from likewise.arrays import top
from likewise.collection import Collection
from likewise.errors import LikewiseError
from likewise.evaluation.gallery import Gallery
from likewise.evaluation.results import DEFAULT, NO_LOG, Plot, Study, Table
from likewise.learning.evidence import at_most
from likewise.learning.selection import select
from likewise.learning.trial import Trial
from likewise.progress import Progress, tracked

STAGES = 4
TESTED_IN_A_STAGE = 1000
MEASURE = "AP@100"


def replay_study(collection: Collection, progress: Progress) -> Study:
    table, stages = Table("Later searches", ("P@5", MEASURE)), {}
    evidence, ids, blank = collection._evidence()
    trial = Trial(evidence)
    _, *later = np.array_split(np.arange(len(evidence.searches)), STAGES + 1)
    for stage in tracked([stage for stage in later if len(stage)], "Replaying", progress):
        model = select(evidence.only(np.arange(stage[0])), blank).model
        tested, asked = at_most(stage, TESTED_IN_A_STAGE), len(table.wanted)
        for system, theirs in ((NO_LOG, blank), (DEFAULT, model or blank)):
            for page in trial.pages(theirs, tested):
                if page.search.no:
                    name, marked = f"s{tested[page.position]}", page.search.yes + page.search.no
                    table.ask(name, page.rows[page.search.yes])
                    table.runs[system][name] = page.rows[marked][top(page.scores, 100)]
        if len(table.wanted) > asked:
            stages[int(stage[0])] = slice(asked, len(table.wanted))
    if len(table.wanted) < 2:
        raise LikewiseError(
            "The log is too small to replay. It needs searches with yes and no marks."
        )
    lines = {
        system: (
            list(stages),
            [float(table.values(system, MEASURE)[s].mean()) for s in stages.values()],
        )
        for system in table.runs
    }
    before, after = (cells[MEASURE] for cells in table.cells().values())
    verb = "helped" if after.mean > before.mean else "harmed"
    if after.p is None or after.p >= 0.05:
        verb = "made no clear difference"
    return Study(
        "Has learning helped us?",
        f"The log is cut into {STAGES + 1} parts, in time order. Each part is ranked by what "
        "`learn` makes of the parts before it. A ranking holds the images that were marked in "
        "that search, and uses only its query. Marks exist only on what was shown, which "
        "flatters the ranking that showed them.",
        Gallery([id_ or f"unmarked-{row}" for row, id_ in enumerate(ids)]),
        [table],
        [Plot("As the log grew", "Earlier searches", f"{MEASURE}, %", dict(lines))],
        finding=f"Learning {verb}: {MEASURE} went from {before.mean:.1f} to {after.mean:.1f}.",
    )
