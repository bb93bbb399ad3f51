"""What words add to a score: by looks, by descriptions, and against what must not show."""

from typing import NamedTuple

import numpy as np

from likewise.arrays import Bools, Floats, looked_up, ramp, top, unit
from likewise.ranking.background import Background
from likewise.ranking.blend import share_of_parts
from likewise.ranking.pool import Pool
from likewise.ranking.query import Mentions, Query, Text, Unwanted
from likewise.ranking.signals import Description, Signal, Without, Words

#: What the words add to their best hits' scores. That halves after so many yes marks.
WORDS_WEIGHT, WORDS_HALF_LIFE = 0.35, 10
WORDS_BESIDE_EXAMPLE = 0.25  # about what one example adds to its nearest images
#: A yes bears the words out if it fits them this well, against their best hits.
BORNE_OUT = 0.6
#: Words are contradicted if they are borne out no better than this, by at least this many yeses.
CONTRADICTED, ENOUGH_YES = 0.5, 3

# These are shares of what the words add to their best hits.
#: What a description adds: at least; if its like look the part; if it is all there is to go by.
LEAST, CONFIRMING, DECIDING = 0.05, 0.6, 1.5
#: What an uncaptioned photo of the same hour gets: more than a look-alike can, but no vouching.
OCCASION = 1.1
#: Between these, a description comes to vouch that its image is wanted.
VOUCHING = 0.7, 1.2
#: What is left of the looks where descriptions decide.
OVERRULED = 0.15
#: As the described images fit the words from this well to that, they look the part.
LOOK_THE_PART = 0.15, 0.4
#: As the best hits' log odds go from one of these to the other, the encoder sees the thing: well
#: enough to overrule idle descriptions, and to overrule sound ones.
SEEN, PLAINLY_SEEN = (3.0, 7.0), (10.5, 13.0)
#: As the described images come to be this alike, by `Reader.nearness`, they are no random lot.
ALIKE = 0.2, 0.4
#: What must not show begins to at this share of its own best hits' scores, and surely does at that.
SHOWS, PENALTY = (0.3, 0.8), 1.2


class Looks(NamedTuple):
    """Words in the sample's standard deviations."""

    signal: Words
    #: Of the pool.
    scores: Floats
    share_of_parts: float | None


class Wording:
    def __init__(self, background: Background, query: Query, pool: Pool, open_: Bools) -> None:
        self._background, self._query, self._pool, self._open = background, query, pool, open_
        self.signals: list[Signal] = []
        #: What the signals give the pool.
        self.scores: Floats = np.zeros(len(pool), np.float32)
        #: Whether a poor fit to the words says that nothing is there. Marks can give words a
        #: meaning that the encoder does not know.
        self.is_heeded = not query.wanted[query.own :].any()
        self.share_of_parts: float | None = None
        #: From -1 to 1 for the pool: how far an image's description vouches that it is wanted.
        self.vouched = np.zeros_like(self.scores)
        has_example = query.wanted[: query.examples].any()
        self._unit = WORDS_BESIDE_EXAMPLE if has_example else WORDS_WEIGHT
        if query.has_words:
            self._weigh()
        if query.without:
            self._add(self._without(query.without))

    def _add(self, signal: Signal, scores: Floats | None = None) -> None:
        self.signals.append(signal)
        self.scores = self.scores + (signal(self._pool) if scores is None else scores)

    def _weigh(self) -> None:
        query, kept = self._query, 1.0
        looks = query.text and self._looks(query.text)
        told = looks.signal(query.images) if looks else np.zeros(len(query.images), np.float32)
        peak = _peak(np.r_[looks.scores[self._open], told]) if looks else 1
        fit = told / peak
        if query.mentions:
            description, kept = self._described(query.mentions, looks, peak)
            fit, precision = kept * fit + description(query.images), self._precision(query.mentions)
            self._add(description.times(self._unit * precision))
            shown = looks.scores / peak / BORNE_OUT if looks else np.ones_like(self.scores)
            is_said = np.isin(self._pool.rows, query.mentions.rows)
            self._vouch(precision * description(self._pool) * is_said, shown.clip(0, 1), kept)
        weight = self._unit * kept * self._borne_out(fit) / peak
        if looks:
            self.share_of_parts = looks.share_of_parts
            self._add(looks.signal.times(weight), looks.scores * weight)

    def _vouch(self, bonuses: Floats, shown: Floats, kept: float) -> None:
        """Where the looks still count, as in "NAME on a horse", half a match is a miss."""
        said, needs_looks = np.interp(bonuses, VOUCHING, (0, 1)), ramp(kept, (OVERRULED, 0.5))
        both, either = said * shown**2, np.abs(said - shown) ** 2 * said.max(initial=0)
        self.vouched = ((1 - needs_looks) * said + needs_looks * (both - either)) * self._open

    def _looks(self, text: Text) -> Looks:
        background = self._background
        direction = background.ridge_of_words.discount(unit(text.vector))
        words = Words.standardised(direction, background.sample.vectors, background.balance)
        scores = words(self._pool)
        if not background.parts:
            return Looks(words, scores, None)
        within = background.parts.best_part(background.parts.denoised(unit(text.vector)))
        by_parts = within(self._pool) / within.spread
        share = share_of_parts(scores, by_parts, len(background.parts))
        return Looks(words.with_parts(within, share), scores + share * (by_parts - scores), share)

    def _borne_out(self, fit: Floats) -> float:
        """Words count less as yes marks gather, and not at all once those contradict them."""
        query = self._query
        fit, wanted = (fit / BORNE_OUT).clip(0, 1), query.verdicts.clip(0)
        yes, no = query.is_mark @ wanted, query.is_mark @ (fit * (-query.verdicts).clip(0))
        # An example need not fit the words ("at night"), so it tells only once there are marks.
        doubt = (yes + no) * (wanted @ (1 - fit)) / max(wanted.sum(), 1)
        borne_out = 1 - doubt / (1 + yes + no)
        self.is_heeded &= bool(borne_out > CONTRADICTED or yes < ENOUGH_YES)
        return float(borne_out**2 / (1 + yes / WORDS_HALF_LIFE))

    def _described(
        self, mentions: Mentions, looks: Looks | None, peak: float
    ) -> tuple[Description, float]:
        """The signal, and the share of their weight that the looks keep beside it."""
        reader, witnesses = self._background.reader, mentions.witnesses
        odds, sound = self._odds(self._query.text), mentions.soundness
        seen = sound * ramp(odds, PLAINLY_SEEN) + (1 - sound) * ramp(odds, SEEN)
        agrees = ramp(looks.signal(witnesses).mean() / peak, LOOK_THE_PART) if looks else 0
        near = reader.nearness(theirs := reader.looks(witnesses), theirs).clip(max=1)
        alike = ramp((near.sum() - near.trace()) / (near.size - len(near) + 4), ALIKE)
        decides = (1 - agrees) * max(1 - seen, alike)
        # A brand that is written on the thing is no name that only a description can tell.
        is_read = ramp(self._odds(mentions.text_of_names), PLAINLY_SEEN) * max(agrees, 1 - sound)
        named = (mentions.names > 0) * max(1 - is_read, decides)
        bonuses = mentions.of_words * (CONFIRMING * agrees + DECIDING * decides)
        bonuses = np.maximum(bonuses, DECIDING * named * mentions.of_names)
        bonuses += LEAST * mentions.of_words
        occasion = np.full(len(mentions.occasion), max(decides, named), np.float32)
        rows = np.union1d(mentions.rows, mentions.occasion)
        bonuses = np.maximum(
            looked_up(mentions.rows, bonuses, rows),
            looked_up(mentions.occasion, OCCASION * occasion, rows),
        )
        direction = unit(self._background.model.centred(witnesses.vectors).mean(0))
        is_all = float(mentions.of_words.max())
        overruled = is_all * max(decides, named * mentions.names**4)
        return Description(rows, bonuses, direction), 1 - (1 - OVERRULED) * overruled

    def _odds(self, text: Text | None) -> float:
        """The encoder's own log odds for the images that fit best."""
        if text is None:
            return 0
        images = self._pool, self._background.sample
        odds = np.concatenate(
            [self._background.reader.fit_of_words(text, one)[0] for one in images]
        )
        return float(odds[top(odds, 3)].mean())

    def _precision(self, mentions: Mentions) -> float:
        """From 0 to 2, as marks on the described images say no or yes."""
        query = self._query
        held = looked_up(mentions.rows, mentions.of_either, query.images.rows)
        said = held * query.verdicts * query.is_mark
        yes, no = said.clip(0).sum(), -said.clip(max=0).sum()
        return float(2 * (yes + 1.5) / (yes + 2 * no + 3))

    def _without(self, unwanted: Unwanted) -> Without:
        shows = Words(np.zeros(self._pool.vectors.shape[1], np.float32), 0)
        if unwanted.text:
            looks = self._looks(unwanted.text)
            begins, sure = np.multiply(SHOWS, _peak(looks.scores)).tolist()
            shows = looks.signal.plus(-begins).times(1 / (sure - begins))
        return Without(shows, unwanted.rows, PENALTY * WORDS_WEIGHT)


def _peak(scores: Floats) -> float:
    return max(float(scores[top(scores, 10)].mean()) if len(scores) else 1, 1)
