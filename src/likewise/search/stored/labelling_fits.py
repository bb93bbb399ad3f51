"""Fit a labelling, and predict each image's class from the stored fit."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from likewise.common.arrays import Bools, Floats, Ints, as_mask, pack, unpack
from likewise.context import Context
from likewise.ranking.classes.fitted_classifier import Sorter
from likewise.records.labellings import LoggedLabelling, Verdict
from likewise.records.log import is_model
from likewise.retrieval.snapshot import Contents
from likewise.search import filters
from likewise.search.options import Options
from likewise.search.stored import fits
from likewise.store.log.fits import Fit

if TYPE_CHECKING:
    from likewise.search.stored.labelling_training import LabellingTrainer


class Guesses(NamedTuple):
    """For each row, the columns of its two likeliest classes, and their chances."""

    labels: Ints
    chances: Floats

    @classmethod
    @fits.reading()
    def of(cls, fit: Fit) -> Self:
        none = np.zeros((0, 2), np.int16), np.zeros((0, 2), np.float32)
        return cls(**unpack(fit.results)) if fit.results else cls(*none)


class LabellingPredictions:
    """Its columns are the classes in their order, and then "none of these".

    Guesses are looked up in its stored fit. Suggestions and doubts come from the same fit, made
    once more. A `fit` takes the place of the stored one.
    """

    def __init__(
        self,
        context: Context,
        contents: Contents,
        logged: LoggedLabelling,
        user: str | None,
        fit: Fit | None = None,
    ) -> None:
        self._context, self._store = context, context.store
        self._contents, self.logged = contents, logged
        self._stored = fit or self._store.fits.get(logged.id)
        self.columns = logged.columns
        wanted = Options.resumed(logged.searches[logged.id].options, {}).filters
        allowed = filters.allowed(self._store, contents, wanted)
        #: The rows that it sorts.
        self.allowed = contents.visible if allowed is None else contents.visible & allowed
        said = _heard(logged, user)
        #: What teaches, by row: all that people have said, and for a model its own labels too.
        self.taught = self.by_row(said)
        self.subject = fits.Subject(
            logged.head,
            [*said],
            _stamp(logged, said),
            lambda: _stamp(now := self._store.labellings.get(logged.id), _heard(now, None)),
            self._fitted,
            self._caught_up,
            has_words=any(search.text for search in logged.searches.values()),
        )

    def by_row(self, verdicts: dict[str, Verdict]) -> dict[int, Verdict]:
        rows, count = self._store.rows.of(verdicts), self._contents.state.rows
        return {rows[id_]: its for id_, its in verdicts.items() if rows.get(id_, count) < count}

    def unlabelled(self, verdicts: dict[int, Verdict]) -> Bools:
        labelled = np.array([row for row, verdict in verdicts.items() if verdict.label], int)
        return self.allowed & ~as_mask(labelled, len(self.allowed))

    @cached_property
    def guesses(self) -> Guesses:
        """Each row's predicted classes, even if it has a label. Denied classes are left out."""
        labels, chances = Guesses.of(self._current)
        return Guesses(labels[: len(self.allowed)], chances[: len(self.allowed)])

    @cached_property
    def _current(self) -> Fit:
        return fits.current(self._context, self._contents, self.subject, self._stored)

    @cached_property
    def _trainer(self) -> "LabellingTrainer":
        """It needs only the fit's model and sample, so suggesting does not score every image."""
        stored = self._stored
        fit = stored if stored and stored.rows and not stored.awaited else self._current
        return self._trainer_on(
            fit, fits.known_rows(self._context, self._contents, self.subject, fit)
        )

    def _trainer_on(self, fit: Fit, rows: int) -> "LabellingTrainer":
        from likewise.search.stored.labelling_training import LabellingTrainer

        snapshot = self._context.snapshots.at(self._contents, fit.grounds)
        allowed = self.allowed & (np.arange(len(self.allowed)) < rows)
        # Its filters may pass nothing for now, and later images still need a fit.
        allowed = next(one for one in (allowed, self.allowed, self._contents.visible) if one.any())
        return LabellingTrainer(self._context, snapshot, self.logged, self.taught, allowed, rows)

    def _fitted(self, fit: Fit, rows: int) -> Fit:
        trainer = self._trainer_on(fit, rows)
        features = trainer.snapshot.candidates.features(len(self.allowed))
        scorer = fits.pack_scorer(self._context, self._contents, sorter := trainer.fit.sorter)
        fit = replace(fit, heard=[*self.logged.owners], scorer=scorer)
        return self._with_guesses(fit, sorter, features)

    def _caught_up(self, fit: Fit) -> Fit:
        if (start := len(Guesses.of(fit).labels)) >= len(self.allowed):
            return fit
        sorter, _ = fits.unpack_scorer(self._context, self._contents, fit)
        model = fits.stored_rows(self._context, fit.grounds).features.model
        vectors = self._store.vectors.scan(start, len(self.allowed))
        return self._with_guesses(fit, sorter, map(model.features, vectors))

    def _with_guesses(self, fit: Fit, sorter: Sorter, batches: Iterable[Floats]) -> Fit:
        """`batches` has the features of the rows that come after those of the fit's results."""
        old = Guesses.of(fit)
        labels, best, start = [old.labels], [old.chances], len(old.labels)
        denied = {row: its for row, its in self.taught.items() if not its.label}
        for features in batches:
            chances = sorter.chances(features) + 1e-9
            for row in denied.keys() & range(start, start + len(chances)) if denied else ():
                chances[row - start] *= self.logged.possible(denied[row])
            chances /= chances.sum(1, keepdims=True)
            places, first = np.arange(len(chances)), chances.argmax(1)
            highest, chances[places, first] = chances[places, first], -1
            labels.append(np.c_[first, chances.argmax(1)].astype(np.int16))
            best.append(np.c_[highest, chances.max(1)].astype(np.float32))
            start += len(chances)
        return replace(fit, results=pack(Guesses(np.vstack(labels), np.vstack(best))._asdict()))

    def of_class(self, id_: str) -> Floats:
        """Each row's chance against its likeliest rival, which is over a half for its guess."""
        labels, chances = self.guesses
        return np.asarray(((labels == self.columns[id_]) * chances).sum(1) / chances.sum(1))

    def suggestions(self, is_open: Bools, k: int) -> tuple[Ints, Ints, Floats]:
        """Rows, with the column and the chance of each one's guess.

        Photos that came after the fit get their share: those that it is least sure of.
        """
        trainer, open_ = self._trainer, np.flatnonzero(is_open)
        later, fit = open_[open_ >= trainer.rows], trainer.fit
        rows = fit.classifier.nodes.rows
        places = fit.suggest(
            is_open[rows], k - min(math.ceil(k * len(later) / len(open_)), len(later))
        )
        rows, chances = rows[places], fit.of_nodes[places] + 1e-9
        for row, its in zip(rows.tolist(), chances, strict=True):
            its *= self.logged.possible(self.taught.get(row, Verdict()))
        found = rows, chances.argmax(1), chances.max(1) / chances.sum(1)
        if len(rows) == k or not len(rest := np.setdiff1d(open_, rows)):
            return found
        labels, sure = (column[:, 0] for column in self.guesses)
        rest = rest[np.lexsort((sure[rest], rest < trainer.rows))[: k - len(rows)]]
        return np.r_[rows, rest], np.r_[found[1], labels[rest]], np.r_[found[2], sure[rest]]

    def doubts(self) -> tuple[Ints, Floats]:
        """The rows whose labels look mistaken, the oddest first, and the chance of each."""
        return self._trainer.doubts()


def _heard(logged: LoggedLabelling, user: str | None) -> dict[str, Verdict]:
    heard = {id_: search.heard_by(user) for id_, search in logged.searches.items()}
    return replace(logged, searches=heard).verdicts(of_models=is_model(user))


def _stamp(logged: LoggedLabelling, said: dict[str, Verdict]) -> str:
    """A class's words and examples never change."""
    verdicts = [(image, its.label, sorted(its.denied)) for image, its in sorted(said.items())]
    return fits.stamp_of([*logged.names], sorted(logged.owners.items()), verdicts)
