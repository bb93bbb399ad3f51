"""The accuracy of a labelling."""

import time
from collections.abc import Mapping, Sequence
from typing import Self

from likewise.arguments import AnyName
from likewise.arrays import Floats
from likewise.audited import OF_LABELLING, Answer, Draw, LoggedAudit, Stratum
from likewise.curating.labels import Labels, with_image_ids
from likewise.errors import LikewiseError
from likewise.logged import new_id
from likewise.messages import counted
from likewise.records import Interval
from likewise.search.audit import Audit, checked_size, generator
from likewise.search.context import Context
from likewise.search.search_audit import SearchAudit


class LabellingAudit(Audit):
    """Every image has the same chance of being drawn, so people's labels are checked too."""

    _FIGURES = ("accuracy",)

    def __init__(self, context: Context, logged: LoggedAudit, user: str | None) -> None:
        super().__init__(context, logged, user, recorded=not context.store.database.read_only)

    @classmethod
    def draw(
        cls, context: Context, id_: str, user: str | None, size: int, seed: int | None
    ) -> Self:
        size, labels = checked_size(size), Labels(context, id_, user)
        if not len(rows := labels.rows):
            raise LikewiseError("There is nothing to audit: the labelling has no images.")
        drawn = generator(seed).choice(rows, min(size, len(rows)), replace=False)
        [name] = OF_LABELLING
        draws = [Draw(hit.id, name, labels.logged.id_of(hit.label)) for hit in labels.hits(drawn)]
        logged = LoggedAudit(
            new_id(), id_, user, time.time(), [Stratum(name, len(rows))], draws, {}
        )
        (audit := cls(context, logged, user))._begin()
        return audit

    @property
    def classes(self) -> list[str]:
        return list(self._store.labellings.get(self.subject).names.values())

    def label(self, labels: Mapping[AnyName, str | None]) -> None:
        """Answer for some of `images`, as in `Labelling.label`. That is stored on return."""
        labelling = self._store.labellings.get(self.subject)
        self._answer(labelling.ids_of(with_image_ids(self._store, labels)))

    @property
    def accuracy(self) -> Interval:
        """The share of the images that had the right label, "none of these" included."""
        return self._interval(self._accuracy, True)

    def _accuracy(self, right: Sequence[Floats]) -> Floats:
        return right[0] / self._logged.strata[0].size

    def _findings(self) -> list[str]:
        [tally], accuracy = self._tallies(), self.accuracy
        lines = [
            f"Accuracy: {accuracy} of the {counted(tally.size, 'label')} are right."
            + self._halving(self._accuracy, True)
        ]
        if tally.drawn < tally.size:
            most = round((1 - accuracy.low) * tally.size)
            lines.append(
                f"The sample held {counted(tally.no, 'wrong label')}. It cannot rule out {most:,} "
                "in all, nor that a class of fewer images than that is all wrong."
            )
        return lines

    def _is_yes(self, draw: Draw, answer: Answer) -> bool:
        return answer.value == draw.said

    def _teach(self, user: str | None, answers: dict[str, Answer]) -> None:
        if self._recorded:
            labels = {image: str(answer.value) for image, answer in answers.items()}
            self._store.labellings.label_if_kept(self.subject, labels, user)

    def _basis(self) -> dict[str, str]:
        labels = Labels(self._context, self.subject, None)
        verdicts = labels.logged.verdicts(of_models=True)
        said = {image: (one.label, sorted(one.denied)) for image, one in verdicts.items()}
        return self._hashes(labels.allowed, said, labels.logged.owners)


def answer_either(
    audit: SearchAudit | LabellingAudit,
    yes: Sequence[str],
    no: Sequence[str],
    labels: Mapping[str, str | None],
) -> None:
    """For callers that take the answers to both kinds of audit in one request."""
    if isinstance(audit, LabellingAudit) and not (yes or no):
        audit.label(labels)
    elif isinstance(audit, SearchAudit) and not labels:
        audit.mark(yes, no)
    else:
        raise LikewiseError("A labelling's audit takes labels, and any other takes yes and no.")
