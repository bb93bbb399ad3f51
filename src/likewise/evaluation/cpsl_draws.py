"""The CPSL paper's test bed: ten topics, a log of groups of their images, and other queries."""

import inspect
import io
import json
import sys
from functools import cached_property, partial
from typing import Any

import numpy as np
from sklearn.utils import validation

from likewise.common.arrays import Floats, Ints
from likewise.errors import LikewiseError
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.learners import ITML, MMC, PairLearner

TOPICS = 10
DEPTH = 150
MOST_PAIRS = 3000  # of each kind, for the learners that iterate over pairs


class Draw:
    """`rows` are the gallery's rows that take part. All else is a position among them."""

    def __init__(
        self, gallery: Gallery, allowed: Ints, log_size: int, queries: int, rng: np.random.Generator
    ) -> None:
        usable = np.flatnonzero(np.bincount(gallery.topics[allowed]) >= 5)
        if len(usable) < 2:
            raise LikewiseError("This protocol needs two topics of at least 16 images each.")
        self.rows = allowed[np.isin(gallery.topics[allowed], rng.permutation(usable)[:TOPICS])]
        self.gallery, self.topics = gallery, gallery.topics[self.rows]
        #: Two for each topic. The images of a group are alike, and unlike those of other topics.
        self.groups: list[Ints] = []
        for topic in np.unique(self.topics):
            members = rng.permutation(np.flatnonzero(self.topics == topic))
            size = min(log_size // (2 * TOPICS), max(len(members) * 3 // 10, 2))
            self.groups += [members[:size], members[size : 2 * size]]
        self.logged = np.concatenate(self.groups)
        self.queries = rng.permutation(np.setdiff1d(range(len(self.rows)), self.logged))[:queries]

    @cached_property
    def points(self) -> Floats:
        """Standardised."""
        vectors = self.gallery.vectors(self.gallery.paper_encoder)[self.rows]
        spread = vectors.std(0)
        return np.asarray((vectors - vectors.mean(0)) / np.where(spread > 1e-9, spread, 1))

    def by_learner(self, learner: Any) -> Ints:
        """For each query, the nearest positions under the learned distance, itself included."""
        self._fit(learner)
        mapped = np.asarray(learner.transform(self.points.copy()))
        if mapped.shape[:-1] != (len(self.rows),) or not np.isfinite(mapped).all():
            raise LikewiseError(f"{learner!r} must transform each vector to finite numbers.")
        mapped = mapped if mapped.dtype.kind == "f" else np.hstack([mapped.real, mapped.imag]) * 1.0
        distances = (mapped**2).sum(1) - 2 * mapped[self.queries] @ mapped.T
        return np.argsort(distances, kind="stable")[:, :DEPTH]

    def by_likewise(self, with_log: bool) -> Ints:
        """Each group is a search: its images are marked yes, and as many of other topics no."""
        rng, lines, examples = np.random.default_rng(0), [], self.rows[self.queries]
        for number, group in enumerate(self.groups):
            others = self.logged[self.topics[self.logged] != self.topics[group[0]]]
            yes = self.rows[group].tolist()
            no = self.rows[rng.permutation(others)[: len(group)]].tolist()
            lines.append(json.dumps({"id": number, "like": yes[:1], "yes": yes[1:], "no": no}))
        with self.gallery.collection(self.rows) as c:
            if with_log:
                c.import_log(io.BytesIO("\n".join(lines).encode()))
                c.learn()
            found = [rows_of(c.search(like=e, k=DEPTH - 1, record=False).hits) for e in examples]
        return np.searchsorted(self.rows, np.column_stack([examples, found]))

    def _fit(self, learner: Any) -> None:
        """On the log alone, in the form that its `fit` names, as in metric-learn."""
        _mend_metric_learn()
        points, takes = self.points[self.logged], inspect.signature(learner.fit).parameters
        group = np.arange(len(self.groups)).repeat(list(map(len, self.groups)))
        if not hasattr(learner, "transform") or {"triplets", "quadruplets"} & {*takes}:
            raise LikewiseError(f"{learner!r} needs `transform`, and `fit` on pairs or on labels.")
        if "pairs" not in takes and not isinstance(learner, PairLearner):
            learner.fit(points, group if "chunks" in takes else group // 2)
            return
        takes_all = isinstance(learner, PairLearner) and not isinstance(learner, ITML | MMC)
        pairs, rng = np.transpose(np.triu_indices(len(points), 1)), np.random.default_rng(0)
        first, second = group[pairs.T]
        kinds = [
            rng.permutation(pairs[kind])[: None if takes_all else MOST_PAIRS]
            for kind in (first == second, first // 2 != second // 2)
        ]
        pairs, signs = np.concatenate(kinds), np.repeat([1, -1], list(map(len, kinds)))
        if takes_rows := hasattr(learner, "preprocessor"):
            learner.preprocessor = points
        learner.fit(pairs if takes_rows else points[pairs], signs)


def _mend_metric_learn() -> None:
    """metric-learn 0.7 passes `force_all_finite`, which scikit-learn has since renamed."""

    def renaming(name: str, *arrays: Any, force_all_finite: Any = True, **options: Any) -> Any:
        return getattr(validation, name)(
            *arrays, **{"ensure_all_finite": force_all_finite} | options
        )

    if checks := sys.modules.get("metric_learn._util"):
        vars(checks).update(
            {name: partial(renaming, name) for name in ("check_array", "check_X_y")}
        )
