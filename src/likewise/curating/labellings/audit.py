"""The accuracy of a labelling."""

import time
from collections.abc import Mapping
from typing import Self

from likewise.common import limits
from likewise.common.arguments import AnyName
from likewise.common.arrays import Bools
from likewise.common.messages import counted
from likewise.context import Context
from likewise.curating.audits.base import Audit, checked_size, generator
from likewise.curating.audits.intervals import Share
from likewise.curating.labellings.labelled_images import LabelledImages, with_image_ids
from likewise.errors import LikewiseError
from likewise.records.audits import OF_LABELLING, Draw, LoggedAudit, Stratum
from likewise.records.log import key, new_id
from likewise.records.results import Interval


class LabellingAudit(Audit):
    """Every image has the same chance of being drawn, so people's labels are checked too."""

    _FIGURES = ("accuracy",)

    @classmethod
    def draw(
        cls, context: Context, id_: str, user: str | None, size: int, seed: int | None
    ) -> Self:
        size, labels = checked_size(size), LabelledImages(context, id_, user)
        if not len(rows := labels.rows):
            raise LikewiseError("There is nothing to audit: the labelling has no images.")
        drawn = generator(seed).choice(rows, min(limits.AUDITED, len(rows)), replace=False)
        [name], ids = OF_LABELLING, context.store.rows.ids_of(drawn)
        said = zip(drawn.tolist(), labels.class_ids(drawn), strict=True)
        draws = [Draw(ids[row], name, class_) for row, class_ in said if row in ids]
        sample = [Stratum(name, len(rows))], draws, min(size, len(draws))
        logged = LoggedAudit(new_id(), id_, user, time.time(), *sample, classes=labels.logged.names)
        context.store.audits.add((audit := cls(context, logged, user))._begin())
        return audit

    @property
    def classes(self) -> list[str]:
        """As they were when it was drawn."""
        return list(self.class_ids)

    @property
    def class_ids(self) -> dict[str, str]:
        """The id of each of those, by its name."""
        classes = self._logged.classes or self._store.labellings.classes(self.subject)
        return {name: id_ for id_, name in classes.items()}

    def label(self, labels: Mapping[AnyName, str | None], *, when: float | None = None) -> None:
        """Answer for some of `images`, as in `Labelling.label`. That is stored on return.

        A class is one of `classes` or `class_ids`, or else one that the labelling has now.
        """
        given, then = with_image_ids(self._store, labels), self.class_ids
        now = self._store.labellings.get(self.subject, (), even_if_deleted=True)
        by_key, known = {key(name): id_ for name, id_ in then.items()}, {now.id, *then.values()}
        drawn, said = {draw.image: str(draw.said) for draw in self._logged.draws}, {}
        for image, name in given.items():
            id_, was = by_key.get(key(name)) or now.id_of(name), drawn.get(image, "")
            is_right: bool | None = id_ == was
            if id_ not in known:
                # A new class was "none of these" then, unless it is a part of another class.
                is_right = was == now.id or None
            elif not is_right and name not in known and now.owners.get(was, now.id) == id_:
                is_right = None  # since a merge or a removal, that name covers the old class too
            said[image] = id_, is_right
        self._answer(said, when)

    @property
    def accuracy(self) -> Interval:
        """The share of the images that had the right label, "none of these" included."""
        return self._interval(self._accuracy, True)

    @property
    def _accuracy(self) -> Share:
        return Share(self._logged.strata[0].size)

    def _findings(self) -> list[str]:
        [tally], accuracy = self._tallies(), self.accuracy
        lines = [
            f"Wrong: {tally.no or 'none'} of the {counted(tally.yes + tally.no, 'label')} judged.",
            f"Accuracy: {accuracy} of the {counted(tally.size, 'label')} are right."
            + self._halving(self._accuracy, True),
        ]
        if tally.drawn < tally.size:
            lines.append(
                f"It cannot rule out {round((1 - accuracy.low) * tally.size):,} wrong in all, nor "
                "that a class of fewer images than that is all wrong."
            )
        if vague := sum(answer.is_yes is None for answer in self._logged.counting.values()):
            lines.append(
                f"The classes have changed, so {counted(vague, 'answer')} cannot tell whether the "
                "label was right. The interval allows for both."
            )
        return lines

    def _asked(self) -> tuple[str, list[str]]:
        head = self._store.tags.of(self.subject)
        return f"Which class of “{head and head.name}” is this?", []

    def _depends_on(self) -> tuple[Bools, Mapping[str, object], dict[str, object]]:
        labels = LabelledImages(self._context, self.subject, None)
        verdicts = labels.logged.verdicts(of_models=True)
        said = {image: (one.label, sorted(one.denied)) for image, one in verdicts.items()}
        fit = self._store.fits.get(self.subject)
        others: dict[str, object] = {"definition": labels.logged.owners, "model": fit and fit.since}
        return labels.allowed, said, others
