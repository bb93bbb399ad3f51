"""Estimators that learn a distance from similar and dissimilar pairs."""

from likewise.learners.base import PairLearner
from likewise.learners.baselines import Euclidean, Mahalanobis
from likewise.learners.codebook import ERCF, DiscriminativeCodebook, KMeansCodebook
from likewise.learners.cpsl import CPSL
from likewise.learners.dca import DCA
from likewise.learners.itml import ITML
from likewise.learners.mmc import MMC
from likewise.learners.rca import RCA

__all__ = [
    "CPSL",
    "DCA",
    "ERCF",
    "ITML",
    "MMC",
    "RCA",
    "REGISTRY",
    "DiscriminativeCodebook",
    "Euclidean",
    "KMeansCodebook",
    "Mahalanobis",
    "PairLearner",
]

#: By the name that `learn --method` and `eval` use.
REGISTRY: dict[str, type[PairLearner]] = {
    "euclidean": Euclidean,
    "mahalanobis": Mahalanobis,
    "rca": RCA,
    "dca": DCA,
    "mmc": MMC,
    "itml": ITML,
    "cpsl": CPSL,
}
