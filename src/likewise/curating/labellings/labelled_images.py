"""List and count a labelling's images, each with its given or guessed label."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from likewise.common import limits
from likewise.common.arguments import AnyName
from likewise.common.arrays import Floats, Ints, top
from likewise.common.messages import NONE_OF_THESE
from likewise.context import Context
from likewise.errors import LikewiseError
from likewise.records.hit_list import Hits
from likewise.records.labellings import one_label_each
from likewise.records.log import is_model
from likewise.records.results import ClassCount, Hit
from likewise.search.stored.labelling_fits import LabellingPredictions
from likewise.store import Store, names
from likewise.store.log.fits import Fit


class LabelledImages:
    def __init__(
        self, context: Context, id_: str, user: str | None, fit: Fit | None = None
    ) -> None:
        """A `fit` takes the place of the stored one."""
        self._context, self.logged = context, context.store.labellings.get(id_)
        self._names = [*self.logged.names.values(), None]
        if not (contents := context.snapshots.contents()).count:
            raise LikewiseError("The collection has no images yet. Index a folder first.")
        self._predictions = LabellingPredictions(context, contents, self.logged, user, fit)
        self.allowed = self._predictions.allowed
        said = self._predictions.by_row(self.logged.verdicts(of_models=True))
        self._given = {row: its for row, its in said.items() if its.label and self.allowed[row]}

    @cached_property
    def rows(self) -> Ints:
        return np.flatnonzero(self.allowed)

    @cached_property
    def _columns_and_chances(self) -> tuple[Ints, Floats]:
        """The column of each row's label, and the chance that it is right."""
        guesses = self._predictions.guesses
        columns, chances = guesses.labels[:, 0].copy(), guesses.chances[:, 0].copy()
        for row, verdict in self._given.items():
            columns[row], chances[row] = self._predictions.columns[str(verdict.label)], 1
        return columns, chances

    def hits(self, rows: Ints) -> Hits:
        if not len(rows):
            return Hits()
        columns, chances = self._columns_and_chances
        return self._hits(rows, columns[rows], chances[rows])

    def class_ids(self, rows: Ints) -> list[str]:
        ids = list(self.logged.columns)
        return [ids[column] for column in self._columns_and_chances[0][rows].tolist()]

    def labelled(self, name: str | None, page: slice) -> Hits:
        """Those that people have given one class, the latest first. That needs no fit."""
        id_ = self.logged.live_id_of(name)
        given = ((row, its) for row, its in self._given.items() if not is_model(its.user))
        latest = sorted((-its.time, row) for row, its in given if its.label == id_)[page]
        rows = np.array([row for _, row in latest], int)
        return self._hits(
            rows, np.full(len(rows), self._predictions.columns[id_]), np.ones(len(rows))
        )

    def suggestions(self, k: int) -> Hits:
        is_open = self._predictions.unlabelled(self._given)
        return self._hits(*self._predictions.suggestions(is_open, k)) if is_open.any() else Hits()

    def guesses(self, name: str | None, k: int | None) -> Hits:
        """Those of one class that no person has labelled, the surest first."""
        if not len(self.rows):
            return Hits()
        theirs = {row: its for row, its in self._given.items() if not is_model(its.user)}
        columns, chances = self._columns_and_chances
        is_its = columns == self._predictions.columns[self.logged.live_id_of(name)]
        rows = np.flatnonzero(self._predictions.unlabelled(theirs) & is_its)
        return self.hits(rows[top(chances[rows], len(rows) if k is None else k)])

    def counts(self) -> dict[str | None, ClassCount]:
        by_person, by_model, guessed = range(len(ClassCount._fields))
        table = np.zeros((len(self._names), len(ClassCount._fields)), int)
        kinds = np.full(len(self.allowed), guessed)
        for row, verdict in self._given.items():
            kinds[row] = by_model if is_model(verdict.user) else by_person
        if len(self.rows):
            np.add.at(table, (self._columns_and_chances[0][self.rows], kinds[self.rows]), 1)
        return dict(zip(self._names, map(ClassCount._make, table.tolist()), strict=True))

    def doubtful(self) -> Hits:
        if not self._given:
            return Hits()
        rows, chances = self._predictions.doubts()
        is_here = np.isin(rows, [row for row, its in self._given.items() if not its.confirmed])
        rows, chances = rows[is_here], chances[is_here]
        columns = [self._predictions.columns[str(self._given[row].label)] for row in rows.tolist()]
        return self._hits(rows, np.array(columns, int), chances)

    def _hits(self, rows: Ints, columns: Ints, chances: Floats) -> Hits:
        images, hits = self._context.store.rows.images(rows), []
        for row, column, chance in zip(rows.tolist(), columns, chances, strict=True):
            if row in images:
                given = self._given.get(row)
                said = {"marked": given is not None, "marked_by": given and given.user}
                hits.append(Hit.of(images[row], chance, chance, label=self._names[column], **said))
        return Hits(hits, self._context.picture)


def with_image_ids(store: Store, labels: Mapping[AnyName, str | None]) -> dict[str, str]:
    """The name of the class that each image was given, by the image's id."""
    if not isinstance(labels, Mapping):
        raise LikewiseError('Give labels as a mapping of images to classes, like {"7": "lemon"}.')
    limits.at_most(len(labels), limits.MARKS_PER_SEARCH, "labels")
    given = (NONE_OF_THESE if name is None else name for name in labels.values())
    classes = [limits.checked_text(name, "class's name") for name in given]
    return one_label_each(zip(names.require(store, labels), classes, strict=True))
