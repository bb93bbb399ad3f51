"""What every protocol is given: a seed, the methods to compare, and threads to run them on."""

import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone
from threadpoolctl import ThreadpoolController

from likewise.common.arguments import as_choice
from likewise.common.machine import cores, workers
from likewise.common.progress import Progress, silent, tracked

T = TypeVar("T")
R = TypeVar("R")
MOST_AT_ONCE = 4  # more threads would only wait for the interpreter
ALIASES = {"cpsl": "cpsl-as-published", "kmeans": "k-means"}


@dataclass(frozen=True)
class Experiment:
    seed: int = 0
    #: By its row's title, a built-in name or an estimator. None stands for all the built-in ones.
    methods: Mapping[str, Any] | None = None
    progress: Progress = silent

    def rng(self, *keys: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *keys])

    def chosen(self, built_in: dict[str, T], wrap: Callable[[Any], T]) -> dict[str, T]:
        """The methods to run. A built-in one is named by its title, less any brackets."""
        if self.methods is None:
            return built_in
        named = {slug(title.partition(" (")[0]): one for title, one in built_in.items()}
        named |= {alias: named[name] for alias, name in ALIASES.items() if name in named}
        return {
            title: named[as_choice("method", slug(one.partition(" (")[0]), list(named))]
            if isinstance(one, str)
            else wrap(one)
            for title, one in self.methods.items()
        }

    def fresh(self, estimator: Any) -> Any:
        """An unfitted copy. Where its `random_state` is open, it gets the seed."""
        try:
            copy = clone(estimator, safe=False)
        except RuntimeError:  # its constructor alters its arguments, as metric-learn's do
            copy = deepcopy(estimator)
        for name, value in getattr(copy, "get_params", dict)().items():
            if name.endswith("random_state") and value is None:
                copy.set_params(**{name: self.seed % 2**32})
        return copy

    def each(self, work: Callable[[T], R], items: Sequence[T], stage: str) -> list[R]:
        """The results, in the items' order. Each uses one thread, as its matrices are small."""
        libraries = ThreadpoolController().select(user_api="openmp")

        def alone(item: T) -> R:
            with libraries.limit(limits=1):  # OpenMP's limit must be set in each thread
                return work(item)

        with workers(min(cores(), MOST_AT_ONCE)) as pool:
            started = [pool.submit(alone, item) for item in items]
            return [one.result() for one in tracked(started, stage, self.progress)]


def slug(title: str) -> str:
    spelled = str.maketrans({"α": "alpha", "β": "beta", "₁": "1", "₂": "2"})
    return re.sub(r"[\W_]+", "-", title.lower().translate(spelled)).strip("-")
