"""Real searches in libraries that are drawn from a source, with a simulated user's marks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from likewise import Collection, Search
from likewise.common.arrays import Bools, Floats
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.relevance.sources import Request, Source
from likewise.evaluation.team import mark_page
from likewise.ranking.prior.weights import Cues
from likewise.search.rounds.fitted import Round

#: So many searches of each kind are made in each library, by words and by example.
REQUESTS = {"text": 60, "like": 12}
#: The share of searches that get marks, their page sizes, and the share of marks that are wrong.
MARKED, PAGES, SLIPS = 0.2, (5, 5, 10), 0.05
#: A library keeps at most so many photos, and a tiny one so many.
LARGEST, TINY = 1500, 12
#: Subjects that few libraries hold. Model-written.
_FOREIGN = """a lunar rover, an ultrasound scan, a bank statement, a harpsichord, an oil rig,
a coral reef, a fencing match, a steel mill, stalactites in a cave, a rickshaw, a beehive,
a sumo wrestler, an armadillo, a gas mask, a windmill, a weather map, northern lights, a courtroom,
a loom, a cactus, a walrus, qwfp zxcd, lorem ipsum, a mosque, a forklift, a blacksmith at an anvil,
an avalanche, a treadmill factory, wind turbines, A diver welds a pipe under water.,
Monks are sweeping the steps of a temple., A vet examines an iguana."""
FOREIGN = [Request(" ".join(text.split()), "far", np.zeros(0, int)) for text in _FOREIGN.split(",")]
MEASURES = "AP", "F1", "Brier score", "Denied", "Alarm", "Count held"


class Outcome(NamedTuple):
    """One round of one search. The arrays are for its unmarked hits, the best first."""

    source: str
    kind: str
    marks: int
    wanted: Bools
    chances: Floats
    is_count_held: bool
    #: For each regression behind it, the cues of those hits.
    lessons: dict[str, Cues]

    def measures(self) -> list[float | None]:
        """`MEASURES`, from 0 to 1. None is for one that makes no sense for this search."""
        good, said = self.wanted, self.chances >= 0.5
        brier = float(np.mean((self.chances - good)[:20] ** 2))
        if not good.any():
            return [None, None, brier, None, bool(said.any()), self.is_count_held]
        precision = (np.cumsum(good) / np.arange(1, len(good) + 1))[good].mean()
        f1 = 2 * (said & good).sum() / (said.sum() + good.sum())
        return [precision, f1, brier, not said.any(), None, self.is_count_held]


def search_all(sources: Sequence[Source], experiment: Experiment, libraries: int) -> list[Outcome]:
    """So many libraries from each source: whole, long-tailed, tiny and of a few subjects."""

    def work(trial: tuple[int, int]) -> list[Outcome]:
        source, rng = sources[trial[0]], experiment.rng(*trial)
        members = _members(source, trial[1] % 4, rng)
        with source.library(members) as c:
            return [
                outcome
                for kind, request, query in _queries(c, source, members, rng)
                for outcome in _rounds(
                    c.search(**query, k=0, record=False), source, members, kind, request, rng
                )
            ]

    trials = list(np.ndindex(len(sources), libraries))
    return [outcome for its in experiment.each(work, trials, "Searching") for outcome in its]


def _members(source: Source, shape: int, rng: np.random.Generator) -> Bools:
    count = len(source.vectors)
    members = rng.permutation(count) < (TINY if shape == 2 else LARGEST)
    subjects = [one.wanted for one in source.requests if one.kind in ("class", "cousin", "cloud")]
    if shape % 2 and not subjects:
        is_kept = rng.random(count) < (0.3 if shape == 1 else 0.08)
        return (members & is_kept) | (np.arange(count) < TINY)
    for turn, subject in enumerate(rng.permutation(len(subjects)) if shape % 2 else ()):
        kept = (count, 0, 2, 0, 5, 15)[turn % 6] if shape == 1 else count * (turn < 6)
        members[rng.permutation(subjects[subject])[kept:]] = False
    return members


def _queries(
    c: Collection, source: Source, members: Bools, rng: np.random.Generator
) -> Iterator[tuple[str, Request, dict[str, Any]]]:
    """Each with the kind under which it is reported."""
    places, counts, is_tiny = members.cumsum() - 1, Counter[str](), int(members.sum()) <= TINY
    requests, reads_text = [*source.requests, *FOREIGN], c.status().reads_text
    for request in (requests[n] for n in rng.permutation(len(requests))):
        here, away = (request.wanted[members[request.wanted] == side] for side in (True, False))
        if members[request.unclear].any() and not len(here):
            continue
        queries: dict[str, dict[str, Any]] = {}
        if reads_text and (len(here) or request.kind != "sentence"):
            absent = "absent, far" if request.kind == "far" else "absent"
            queries[f"Words: {request.kind if len(here) else absent}"] = {"text": request.text}
        if request.kind in ("class", "cousin", "cloud", "thing") and not is_tiny:
            if len(away) and (len(here) or request.kind != "thing"):
                queries[f"Example: {request.kind if len(here) else 'absent'}"] = {
                    "like": [source.vectors[rng.choice(away)]]
                }
            elif len(here) > 1:
                queries[f"Example: {request.kind}"] = {"like": [places[rng.choice(here)]]}
            if request.cut_out is not None and len(here):
                queries["Example: cut out"] = {"like": [request.cut_out]}
        for kind, query in queries.items():
            if is_tiny:
                kind = f"Words: {'present' if len(here) else 'absent'}, in a tiny library"
            counts[kind] += 1
            if counts[kind] <= REQUESTS[min(query)]:
                yield kind, request, query


def _rounds(
    search: Search,
    source: Source,
    members: Bools,
    kind: str,
    request: Request,
    rng: np.random.Generator,
) -> Iterator[Outcome]:
    wanted, unclear = (np.isin(np.flatnonzero(members), its) for its in request[2:4])
    marks = 0
    for page in (*PAGES * (int(wanted.sum()) >= 5 and rng.random() < MARKED), 0):
        round_ = search._results.round
        assert isinstance(round_, Round)
        rows, _, chances = round_.passing(0)
        left, (_, low, high) = wanted[rows].sum(), search.remaining
        is_held = low <= left + unclear[rows].sum() and left <= high
        rows, chances = rows[~unclear[rows]], chances[~unclear[rows]]
        if not len(rows):
            return
        lessons = round_.scorer.lessons(round_.snapshot.candidates.at(rows))
        yield Outcome(source.name, kind, marks, wanted[rows], chances, is_held, lessons)
        if page:
            mark_page(search, search.suggest(page), wanted | unclear, rng, SLIPS)
            marks += page
