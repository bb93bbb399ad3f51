"""Simulated libraries, wishes and users, of many kinds, for fit_prior.py."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from likewise import encoders
from likewise.arrays import top
from likewise.learning.evidence import Evidence, MarkedSearch
from likewise.learning.recipes import ModelFitter, Recipe
from likewise.ranking.model import Model
from likewise.ranking.query import Query, Text
from likewise.ranking.ranker import Ranker
from likewise.ranking.sample import SAMPLE
from likewise.ranking.suggesting import suggest

#: Model-written. They are taken to match no photo.
ABSENT = (
    "an ultrasound scan", "a parking ticket", "a microscope slide", "zzkj plorf", "a bar chart",
    "a lighthouse keeper's diary", "a fire extinguisher sign", "a harp", "a 3d printer",
    "a passport page", "a roulette wheel", "a sewing machine", "a fingerprint", "a wind turbine",
    "a welder at work", "a hearing aid", "sheet music", "an escalator", "a crossword puzzle",
    "a gas mask", "a bowling alley", "a syringe", "xcvb 123", "a floor plan", "a hot tub",
)  # fmt: skip
TEAM_WORDS = "spring push", "batch 12", "for the board", "keepers", "client B", "second round"
#: What a mistake counts: on a subject of this size, on one that is absent, and on foreign words.
LARGE, ON_LARGE, ON_ABSENT, ON_FOREIGN = 25, 2.3, 1.55, 2.5


@dataclass
class Photos:
    vectors: np.ndarray
    shows: np.ndarray
    texts: dict
    words: list
    mixed_units: bool
    #: The images that each broad phrase, such as "an animal", means.
    broad: dict
    parts: np.ndarray | None = None

    @staticmethod
    @cache
    def load(file):
        stored = dict(np.load(file))
        if (shows := stored.get("shows")) is None:
            topics = np.unique([i.split("/")[0] for i in stored["ids"]], return_inverse=True)[1]
            shows = topics == np.arange(topics.max() + 1)[:, None]
        words = stored["words"].tolist() if "words" in stored else []
        encoder = encoders.create(str(stored.get("encoder", "siglip" if words else "external")))
        broad = zip(stored.get("broad_words", ()), stored.get("broad_shows", ()), strict=True)
        broad = {str(phrase): shown for phrase, shown in broad}
        phrases = [*words, *broad, *ABSENT, *TEAM_WORDS] if words else []
        texts = {p: Text(encoder.encode_text([p])[0], encoder.logit()) for p in phrases}
        vectors, codes = stored["vectors"].astype("f4"), stored.get("parts")
        return Photos(vectors, shows, texts, words, encoder.mixed_units, broad, codes)

    @staticmethod
    def invented(rng):
        """Clouds of points, tight or loose, as a user's own vectors may be: faces, or products."""
        subjects, width = rng.choice([6, 12, 30, 80]), rng.choice([16, 32, 64, 128, 512])
        topics, spread = np.arange(subjects * 130) % subjects, rng.uniform(0.1, 0.45) * width**0.25
        vectors = rng.normal(size=(subjects, width))[topics] + rng.normal(size=width) * rng.random()
        vectors += spread * rng.normal(size=vectors.shape)
        return Photos(
            vectors.astype("f4"), topics == np.arange(subjects)[:, None], {}, [], False, {}
        )


def library(photos, rng):
    """The rows of a library whose subjects have a long tail, or are even, or few and large."""
    sizes, count = photos.shows.sum(1), len(photos.shows)
    if photos.shows.sum(0).mean() > 1.5:  # photos of several things have a long tail already
        gone = photos.shows[rng.random(count) < 0.15 * (sizes < 40)].any(0)
        return np.flatnonzero(~gone & (rng.random(len(gone)) < rng.choice([0.3, 0.6, 0.95])))
    tail = np.exp(rng.uniform(-0.7, 5.5, count)) * (rng.random(count) > 0.25)
    kept = [
        tail,
        tail,
        tail,
        300 / rng.permutation(count).clip(1) ** rng.uniform(0.8, 1.3),
        np.full(count, rng.choice([12, 30, 80, 200])) * (rng.random(count) > 0.25),
        np.where(rng.random(count) < rng.choice([0.06, 0.15]), 500, tail.clip(max=6)),
        (rng.permutation(count) < rng.choice([3, 6, 12, 20])) * rng.choice([15, 40, 120]),
        (rng.random(count) < rng.choice([0.06, 0.15, 0.3])) * rng.choice([1, 2, 4, 10], count),
    ][rng.integers(8)]
    drawn = [
        rng.permutation(np.flatnonzero(shown))[: int(min(most, size - 3))]
        for shown, most, size in zip(photos.shows, kept, sizes, strict=True)
    ]
    rows = np.unique(np.concatenate(drawn))
    return rows if len(rows) > 8 else library(photos, rng)


def model_of(photos, rows, sample, rng):
    """No model, or now and then one from a short log."""
    blank = Model.blank(photos.vectors[rows[sample]], mixed_units=photos.mixed_units)
    if rng.random() > 0.15 or len(rows) < 100:
        return blank
    shows, looks, log = photos.shows[:, rows], blank.looks(photos.vectors[rows]), []
    for topic in rng.choice(np.flatnonzero(shows.sum(1) > 3)[::2], rng.choice([20, 150])):
        example = rng.choice(np.flatnonzero(shows[topic]))
        seen = top(looks @ looks[example], 25)[1:]
        liked = shows[topic, seen] ^ (rng.random(len(seen)) < 0.05)
        log.append(MarkedSearch("", None, [example], [], list(seen[liked]), list(seen[~liked])))
    evidence = Evidence(photos.vectors[rows], sample, log)
    recipe = Recipe("auto", {"shrinkage": 1.5, "concepts": True})
    return ModelFitter(blank, evidence).fit(recipe, evidence)


def wish(photos, rows, rng):
    """Words, examples from outside the library, which of its images are wanted, and whether
    the words are foreign to it.
    """
    present = photos.shows[:, rows].any(1)
    odds = np.where(present, 1, min(1, present.sum() / 2.5 / max((~present).sum(), 1)))
    topic, kind = rng.choice(len(odds), p=odds / odds.sum()), rng.random() if photos.words else 1
    shown = photos.shows[topic]
    if kind < 0.18:
        return photos.texts[rng.choice([*ABSENT, *TEAM_WORDS])], [], np.zeros(len(rows), bool), True
    if kind < 0.225 and photos.broad:
        phrase = rng.choice(list(photos.broad))
        return photos.texts[phrase], [], photos.broad[phrase][rows], False
    if kind > 0.64 and present[topic] and rng.random() < 0.1:  # a wish for two unrelated looks
        shown = shown | photos.shows[rng.choice(np.flatnonzero(present))]
    outside = np.setdiff1d(np.flatnonzero(shown), rows)
    examples = rng.permutation(outside)[: rng.choice([1, 1, 1, 1, 1, 1, 2, 3])]
    if kind < 0.64 or (photos.words and not len(examples)):
        return photos.texts[photos.words[topic]], [], shown[rows], False
    phrase = (
        None if kind > 0.71 else photos.words[topic] if kind > 0.675 else rng.choice(TEAM_WORDS)
    )
    return photos.texts.get(phrase), examples, shown[rows], False


def _suggested(ranking, scores, pool, wanted, page, rng):
    return suggest(ranking.belief.chances(scores), scores, pool.features.__getitem__, page)


def _best(ranking, scores, pool, wanted, page, rng):
    return top(scores, page)


def _known(ranking, scores, pool, wanted, page, rng):
    """Images that the user knows of, wherever they rank."""
    sides = (rng.permutation(np.flatnonzero(side))[: page // 2] for side in (wanted, ~wanted))
    return np.concatenate(list(sides))


def searches(photos, seed, prior, count):
    """Every ranking of some searches in one library, with the open images and the wanted ones."""
    rng = np.random.default_rng(seed)
    rows = library(photos, rng)
    sample = rng.permutation(len(rows))[:SAMPLE]
    vectors, parts = photos.vectors[rows], None if photos.parts is None else photos.parts[rows]
    model = model_of(photos, rows, sample, rng)
    ranker = Ranker(model, vectors[sample], prior, None if parts is None else parts[sample])
    pool = ranker.pool(vectors, np.arange(len(rows)), parts)
    for number in range(count):  # most searches end at their first page
        text, examples, wanted, is_foreign = wish(photos, rows, rng)
        told, verdicts = ranker.pool(photos.vectors[examples]), np.ones(len(examples), "f4")
        open_ = np.ones(len(rows), bool)
        worth = 1 if 0 < wanted.sum() < LARGE else ON_LARGE if wanted.any() else ON_ABSENT
        worth = ON_FOREIGN if is_foreign else worth
        slips, page = rng.choice([0, 0.02, 0.05, 0.1]), rng.choice([3, 6, 10, 10, 20])
        habit = rng.choice([_suggested, _best, _known], p=[0.45, 0.43, 0.12])
        diligence, says_no = rng.choice([0.6, 1, 1]), rng.random() < 0.9
        for _ in range(rng.choice([2, 3, 4, 7]) if number % 3 == 0 else 1):
            query = Query(told, verdicts, len(examples), text=text)
            *_, ranking = stages = list(ranker.stages(query, pool, open_))
            yield stages[rng.random() < 0.75], open_, wanted, worth
            places = np.flatnonzero(open_)
            scores = ranking.scores[places]
            seen = places[habit(ranking, scores, pool.at(places), wanted[places], page, rng)]
            liked = wanted[seen] ^ (rng.random(len(seen)) < slips)
            marked = (rng.random(len(seen)) < diligence) & (liked | says_no)
            told = told.plus(pool.at(seen[marked]))
            verdicts = np.r_[verdicts, np.where(liked[marked], 1, -1)].astype("f4")
            open_[seen[marked]] = False
            if open_.sum() < 2:
                break
