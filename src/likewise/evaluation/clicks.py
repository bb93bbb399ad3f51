"""Would reranking help us? Replay a collection's own visits, with propensity weights.

See Joachims and others (2017) for the estimate, and Agarwal and others (2019) for reading the
position bias off the images that a query has shown in several places.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice

import numpy as np

from likewise import Collection, Visit
from likewise.common import limits
from likewise.common.arrays import Floats, softmax
from likewise.common.progress import tracked
from likewise.errors import LikewiseError
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.gallery import scratch
from likewise.evaluation.results import Result, Table
from likewise.ranking.images.sample import SAMPLE
from likewise.store.databases.base import batches
from likewise.store.library.items import NewItem
from likewise.text.phrasing import gist

EARLIER, FEWEST_VISITORS, DEPTH = 0.7, 20, 10
#: The powers of the place by which attention may fall. So many visits choose among them.
FALLS, BIAS_VISITS = np.linspace(0, 2, 41), 50_000
#: The log does not tell the fall if it leaves a standard deviation above this.
UNTOLD = 0.25
#: No click weighs more than so many at the top, or a few deep ones would decide everything.
MOST_WEIGHT, RESAMPLES = 50, 1000
MEASURES = "DCG@10, weighted", "DCG@10, as clicked"


def run(
    collection: Collection, experiment: Experiment, *, visits: int = 2000, bias: float | None = None
) -> Result:
    """So many later `visits` are reranked. `bias` is the power by which attention falls."""
    if bias is not None and not (isinstance(bias, int | float) and 0 <= bias <= 3):
        raise LikewiseError(f"bias must be a number from 0 to 3, not {bias!r}.")
    rng = experiment.rng()
    log = collection.visits()
    first = list(islice(log, BIAS_VISITS))
    chances = _chances_of_falls(first)
    earlier, tested, total = _split(collection, chain(first, log), visits, rng)
    visitors = np.unique([one.user or str(one.id) for one in tested], return_inverse=True)[1]
    if (units := len({*visitors})) < FEWEST_VISITORS:
        raise LikewiseError(
            f"The log is too small to measure. Its last {1 - EARLIER:.0%} needs clicks by "
            f"{FEWEST_VISITORS} visitors, and has those of {units}."
        )
    shown = {image for visit in tested for image in visit.shown}
    if (lacking := len(collection._store.rows.lacking(shown)) / len(shown)) > 0.5:
        raise LikewiseError(
            f"The collection lacks {lacking:.0%} of the shown images. Put them first."
        )
    asked = {gist(visit.text) for visit in tested}
    teaching = (one for one in collection.visits() if one.id in earlier and gist(one.text) in asked)
    clicks = []  # each one's visit, its place, and the place that Likewise gives it
    with _as_it_was(collection, teaching, tested) as twin:
        for number, visit in enumerate(tracked(tested, "Reranking", experiment.progress)):
            ranked = twin.rerank_positions(visit.shown, text=visit.text, paths=False)
            clicks += [
                (number, p, n) for n, (p, hit) in enumerate(ranked) if hit.id in visit.clicked
            ]
    of_visit, logged, ours = np.transpose(clicks)
    shares = 1 / np.bincount(visitors)[visitors[of_visit]]  # each visitor has one say

    def gains(power: float) -> Floats:
        """A row for the engine and one for Likewise, with a column for each visitor."""
        weights = shares * np.minimum((logged + 1.0) ** power, MOST_WEIGHT)
        weights *= units / weights.sum()
        worth = ((places < DEPTH) / np.log2(places + 2) * weights for places in (logged, ours))
        return np.array([np.bincount(visitors[of_visit], one) for one in worth])

    is_told = bias is not None or chances @ (FALLS - chances @ FALLS) ** 2 < UNTOLD**2
    falls = [bias] * RESAMPLES if bias is not None else rng.choice(FALLS, RESAMPLES, p=chances)
    falls = falls if is_told else rng.uniform(0, 1, RESAMPLES)
    usual = float(np.mean(falls))
    resampled = [gains(one)[:, rng.integers(units, size=units)].sum(1) for one in falls]
    low, high = np.percentile([new / max(old, 1e-9) - 1 for old, new in resampled], (2.5, 97.5))
    table = Table("Later visits", MEASURES, "All of a visitor's lists count as one query.")
    weighted = gains(usual)
    for row, *by_visitor in zip(("Engine", "Likewise"), weighted, gains(0), strict=True):
        for number, values in enumerate(np.transpose(by_visitor)):
            table.add(row, f"v{number}", *values)
    old, new = weighted.sum(1)
    verb = "would help" if low > 0 else "would harm" if high < 0 else "makes no clear difference"
    attention = (
        f"Attention is taken to fall with the place to the power {usual:.2f}."
        if is_told
        else "The lists vary too little to tell how attention falls with the place, so the "
        "interval allows for any power from 0 to 1."
    )
    return Result(
        "Would reranking help us?",
        f"The first {EARLIER:.0%} of {total:,} visits teach. Of the later ones with a click, "
        f"{len(tested):,} by {units:,} visitors have their lists reranked, by their words and the "
        "earlier clicks, without marks, descriptions or a model. A click is worth more the higher "
        "its image then stands. It is weighted by the inverse of the chance that its old place was "
        "looked at. Without those weights, the measure flatters the engine. Only what was shown "
        "can be judged, so what Likewise would bring up from further down is not counted.",
        [table],
        settings={"fall": usual, "gain": new / old - 1, "low": low, "high": high},
        finding=f"Reranking {verb}: {new / old - 1:+.0%} in DCG@10, with a 95% interval from "
        f"{low:+.0%} to {high:+.0%}. {attention}"
        + f" The collection lacks {lacking:.0%} of the shown images."
        * (lacking >= 0.01),
    )


def _split(
    collection: Collection, log: Iterable[Visit], count: int, rng: np.random.Generator
) -> tuple[set[str], list[Visit], int]:
    """The ids of the earlier visits, so many later ones with a click, and how many there are.

    Visits go by their ids, since one that gains a click meanwhile moves to the end of the log.
    """
    facts = [(str(one.id), one.time, bool({*one.clicked} & {*one.shown})) for one in log]
    ids, times, is_clicked = np.array(facts, object).reshape(-1, 3).T
    is_later = np.argsort(np.argsort(times.astype(float), kind="stable")) >= EARLIER * len(ids)
    drawn = ids[np.sort(rng.permutation(np.flatnonzero(is_later & (is_clicked > 0)))[:count])]
    found = collection._store.visits.by_id(drawn.tolist())
    return {*ids[~is_later]}, [found[id_] for id_ in drawn if id_ in found], len(ids)


@contextmanager
def _as_it_was(
    collection: Collection, earlier: Iterator[Visit], tested: Sequence[Visit]
) -> Iterator[Collection]:
    """A scratch collection that has heard nothing of the later visits."""
    store, named = collection._store, {id_ for visit in tested for id_ in visit.shown}
    with scratch(collection._encoder()) as twin:
        while batch := list(islice(earlier, limits.VISITS_AT_ONCE)):
            twin.add_visits(batch)
            named.update(image for visit in batch for image in visit.images)
        named.update(image.id for image in collection.sample(SAMPLE))
        for some in batches(sorted(store.rows.of(named).items())):
            rows = np.array([row for _, row in some])
            each = zip(
                some, store.vectors.get(rows), store.row_records.get("parts", rows), strict=True
            )
            items = [
                NewItem(i, vector=v, records={"parts": p} if p else {}) for (i, _), v, p in each
            ]
            twin._store.items.put(items, twin._store.state().space)
        twin.add_vectors([], [])  # builds any index
        yield twin


def _chances_of_falls(visits: Sequence[Visit]) -> Floats:
    """Of each of `FALLS`, given how an image's clicks for a query are shared among its places."""
    asked = [(gist(visit.text), visit) for visit in visits]
    clicked = {(query, image) for query, visit in asked for image in visit.clicked}
    shown, evidence = defaultdict[tuple[str, str], list[int]](list), np.zeros(len(FALLS))
    clicks = Counter[tuple[str, str]]()
    for query, visit in asked:
        for place, image in enumerate(visit.shown, 1):
            if (pair := (query, image)) in clicked:
                shown[pair].append(place)
                if image in visit.clicked:
                    clicks[pair] += 1
                    evidence -= FALLS * np.log(place)
    for pair, count in clicks.items():
        places, times = np.unique(shown[pair], return_counts=True)
        evidence -= count * np.log(times @ places[:, None] ** -FALLS)
    return softmax(evidence)
