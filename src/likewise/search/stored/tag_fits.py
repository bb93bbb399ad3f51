"""Fit a tag, and score later images by what was stored."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import NamedTuple, Self

import numpy as np

from likewise.common.arrays import Floats, Ints, pack, unpack
from likewise.context import Context
from likewise.ranking.images.pool import Pool
from likewise.ranking.scorer import Scorer
from likewise.records.log import USUAL_CUT
from likewise.retrieval.snapshot import Contents
from likewise.retrieval.writing_lookup import Quoted
from likewise.search.definition import Definition, of_tag
from likewise.search.options import Options
from likewise.search.query.building import build_query
from likewise.search.rounds.base import boxes_of
from likewise.search.rounds.fitted import Round
from likewise.search.stored import fits
from likewise.store.log.fits import Fit
from likewise.text.request import Request


class Scores(NamedTuple):
    """A tag's stored results. In a large collection, only the likelier rows have one."""

    #: In rising order, with their log odds.
    rows: Ints
    odds: Floats
    #: (rows, 4): where each likely one matches best, in thousandths. It is all zeros for none.
    boxes: Ints
    #: The rows from this one on came later, and have not been scored yet.
    scored: Ints
    #: The rows whose texts bore on their scores, and a checksum of how.
    read: Ints
    checksums: Floats

    @classmethod
    @fits.reading()
    def of(cls, fit: Fit) -> Self:
        none = np.zeros(0, int)
        empty = none, none, none.reshape(0, 4), none, none, none
        return cls(**unpack(fit.results)) if fit.results else cls._make(empty)

    def to_bytes(self) -> bytes:
        small = {"rows": "i4", "odds": "f4", "boxes": "i2"}
        return pack(
            {name: its.astype(small.get(name, its.dtype)) for name, its in self._asdict().items()}
        )


class TagFitter:
    def __init__(
        self, context: Context, now: Contents, definition: Definition, request: Request
    ) -> None:
        self._context, self._now, self._request = context, now, request
        self._definition = definition

    @property
    def subject(self) -> fits.Subject:
        tag, entry = self._definition.tag, self._definition.entry
        assert tag
        return fits.Subject(
            tag,
            [*entry.examples, *entry.marks],
            self._stamp(self._definition),
            lambda: self._stamp(of_tag(self._context.store, tag.search)),
            self._fitted,
            self._caught_up,
            has_words=bool(self._request.words or self._request.without),
        )

    def round(self, fit: Fit, rows: int) -> Round:
        """No filter bears on the fit, so narrowing a tag only takes matches away."""
        context, options = self._context, self._definition.options
        snapshot = context.snapshots.at(self._now, fit.grounds)
        given = self._definition, self._request, fit.trust
        built = build_query(context.store, context.encoder, snapshot, *given)
        built = built._replace(unmarked=built.unmarked[:rows])
        return Round(None, snapshot, built, None, Options(k=0, method=options.method))

    def _stamp(self, definition: Definition) -> str:
        """A tag's query never changes, and its filters do not bear on its fit."""
        options, marks = definition.options, definition.entry.marks
        said = sorted((image, mark.wanted, mark.box) for image, mark in marks.items())
        rules = options.method, options.taught, options.without, definition.literal
        is_ranked = definition.is_ranked(self._request)
        return fits.stamp_of(said, *rules, is_ranked, float(floor_of(definition)))

    def _fitted(self, fit: Fit, rows: int) -> Fit:
        fit = replace(fit, request=asdict(self._request), literal=self._definition.literal)
        if not self._definition.is_ranked(self._request):
            return fit
        round_ = self.round(fit, rows)
        found, odds = round_.scores(floor_of(self._definition))
        boxes = _boxes(round_.scorer, round_.images, round_.lines, found, odds)
        scores = Scores(found, odds, boxes, np.array([rows]), *_checksums(round_.scorer))
        return replace(
            fit,
            heard=round_.built.searches,
            taught=asdict(round_.taught) | {"users": [*round_.taught.users.items()]},
            scorer=fits.pack_scorer(self._context, self._now, round_.scorer),
            results=scores.to_bytes(),
        )

    def _caught_up(self, fit: Fit) -> Fit:
        """A photo is scored when it comes, and again if its own texts change in what they say."""
        old, count = Scores.of(fit), self._now.state.rows
        scorer, texts = fits.unpack_scorer(self._context, self._now, fit)
        read, checksums = _checksums(scorer)
        before = {*zip(old.read, old.checksums, strict=True)}
        after = {*zip(read, checksums, strict=True)}
        changed = np.array([row for row, _ in before ^ after], int)
        rows = np.union1d(changed[changed < count], np.arange(old.scored.sum(), count))
        if not len(rows):
            return fit
        stored = fits.stored_rows(self._context, fit.grounds)
        odds = np.concatenate([*map(scorer, stored.every(rows))])
        boxes = _boxes(scorer, stored.at, texts.lines, rows, odds)
        rows, first = np.unique(np.r_[rows, old.rows], return_index=True)
        both = np.r_[odds, old.odds][first], np.r_[boxes, old.boxes][first]
        scores = Scores(rows, *both, np.array([count]), read, checksums)
        return replace(fit, results=scores.to_bytes())


def floor_of(definition: Definition) -> float:
    """Every image that is this likely has a stored result."""
    return min(definition.cut, USUAL_CUT)


def _boxes(
    scorer: Scorer,
    at: Callable[[Ints], Pool],
    lines: Mapping[int, Quoted],
    rows: Ints,
    odds: Floats,
) -> Ints:
    """The boxes of the likely rows, in thousandths. They are stored, as they are slow to find."""
    found = boxes_of(scorer, at, lines, rows[odds.astype("f4") >= 0])
    boxes = np.zeros((len(rows), 4))
    boxes[np.searchsorted(rows, [*found])] = np.reshape([*found.values()], (-1, 4))
    return np.asarray(np.rint(1000 * boxes), int)


def _checksums(scorer: Scorer) -> tuple[Ints, Floats]:
    every = [*scorer.prior.listed(), *(described for _, described in scorer.prior.without)]
    texts = [one for one in every if one.lookup and one.lookup.kind != "images"]
    rows = np.concatenate([np.zeros(0, int), *(one.rows for one in texts)])
    weighed = (one.chances * np.sqrt(place) for place, one in enumerate(texts, 2))
    sums = np.bincount(rows, np.concatenate([np.zeros(0), *weighed])).round(5)
    return np.flatnonzero(sums), sums[sums != 0]
