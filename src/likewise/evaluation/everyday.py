"""`eval everyday`: one simulated user and no log, in a library of mostly rare subjects."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from likewise import Search
from likewise.common.arrays import Bools, Ints, top, unit
from likewise.common.progress import tracked
from likewise.evaluation.experiment import Experiment
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.evaluation.results import DEFAULT, Query, Result, Table, measure
from likewise.evaluation.team import mark_page
from likewise.records.log import USUAL_CUT

#: How many images a subject keeps, from each of these spans in turn.
SIZES = {"Absent": (0, 0), "Rare": (1, 6), "Some": (7, 30), "Common": (31, 1000)}
DEPTH, PAGE, ROUNDS, MISTAKES = 200, 10, 3, 0.05


def run(gallery: Gallery, experiment: Experiment, *, draws: int = 3) -> Result:
    first = Table("The first page", (f"AP@{DEPTH}",))
    honest = Table("Its relevance", ("Brier score", "Says nothing fits"), paired=False)
    measures = "F1, down a cosine list", "F1", "Count in the interval", "Swing at one more mark"
    finding = Table(f"Finding all with {PAGE * ROUNDS} marks", measures, paired=False)
    shared = Table("The next person, on unmarked images", ("AP, untaught", "AP"), paired=False)
    vectors, topics = unit(gallery.vectors()), gallery.topics
    for draw in range(draws):
        rng = experiment.rng(draw)
        rows, bands, examples = _thinned(gallery, rng)
        with gallery.collection(rows) as c:
            for topic in tracked(list(bands), f"Library {draw + 1}", experiment.progress):
                wanted = np.isin(np.arange(len(topics)), rows) & (topics == topic)
                band, probe = bands[topic], vectors[examples[topic]]
                ask = partial(c.search, like=[gallery.vectors()[examples[topic]]], k=DEPTH)
                if gallery.words and rng.random() < 0.5:
                    ask = partial(c.search, gallery.words[topic], k=DEPTH)
                    [probe] = c.encode_text(gallery.words[topic])
                search = ask(user="first")
                ranking, cosine = rows_of(search.hits), rows[top(vectors[rows] @ probe, DEPTH)]
                errors = [hit.relevance for hit in search.hits[:20]] - 1.0 * wanted[ranking[:20]]
                honest.add(
                    band, name := f"q{draw}-{topic}", np.mean(errors**2), search.nothing_fits
                )
                if not wanted.any():
                    continue
                query = Query(name, np.flatnonzero(wanted), draw=draw)
                first.judge(query, {"Cosine": cosine, DEFAULT: ranking})
                by_hand = _by_hand(cosine, wanted, rng)
                finding.add(band, name, by_hand, *_find_all(search, wanted, rng))
                marked = np.array(list(search.entry.marks), int)
                if (left := wanted.sum() - wanted[marked].sum()) > 0:
                    pages = (rows_of(ask(record=False, taught=t).hits) for t in (False, True))
                    found = (wanted[page[~np.isin(page, marked)]] for page in pages)
                    shared.add("All", name, *(measure(f"AP@{DEPTH}", f, left) / 100 for f in found))
    return Result(
        "Everyday searches",
        "Each library keeps a quarter of the subjects at each of these sizes: none, 1 to 6 images, "
        f"7 to 30, and more. Searches are by {'words, or by ' * bool(gallery.words)}an outside "
        f"example. A simulated user marks {ROUNDS} pages of suggestions, gets {MISTAKES:.0%} "
        "wrong, and takes the matches. The rival marks as many cosine hits, and takes the yeses. A "
        "Brier score is the squared error of the first 20 hits' relevance: a constant 50% scores "
        "25. The swing is the share of the matches that one more correct mark changes.",
        [table for table in (first, honest, finding, shared) if table.values],
    )


def _thinned(
    gallery: Gallery, rng: np.random.Generator
) -> tuple[Ints, dict[int, str], dict[int, int]]:
    """A library's rows, each subject's band, and an image of each that was left out."""
    rows, bands, examples = [], {}, {}
    for number, topic in enumerate(rng.permutation(gallery.usable_topics()).tolist(), 1):
        bands[topic] = band = list(SIZES)[-number % len(SIZES)]
        examples[topic], *others = rng.permutation(np.flatnonzero(gallery.topics == topic))
        rows += others[: rng.integers(SIZES[band][0], SIZES[band][1] + 1)]
    return np.sort(rows), bands, examples


def _f1(taken: Sequence[int] | Ints, wanted: Bools) -> float:
    return float(2 * wanted[np.array(taken, int)].sum() / (len(taken) + wanted.sum()))


def _by_hand(ranking: Ints, wanted: Bools, rng: np.random.Generator) -> float:
    seen = ranking[: PAGE * ROUNDS]
    return _f1(seen[wanted[seen] ^ (rng.random(len(seen)) < MISTAKES)], wanted)


def _find_all(search: Search, wanted: Bools, rng: np.random.Generator) -> tuple[float, bool, float]:
    for _ in range(ROUNDS):
        mark_page(search, search.suggest(PAGE), wanted, rng, MISTAKES)
    taken, (_, low, high) = rows_of(search.matches(USUAL_CUT)), search.remaining
    left = wanted.sum() - wanted[np.array(list(search.entry.marks), int)].sum()
    mark_page(search, last := search.suggest(1), wanted, rng, 0)
    after = rows_of(search.matches(USUAL_CUT))
    changed = np.setdiff1d(np.setxor1d(taken, after), rows_of(last))
    swing = len(changed) / max(len(np.union1d(taken, after)), 1)
    return _f1(taken, wanted), low <= left <= high, swing
