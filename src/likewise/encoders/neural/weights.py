"""The tensors in a model's safetensors files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import ml_dtypes  # noqa: F401 - teaches NumPy bfloat16
import numpy as np
from safetensors import safe_open

from likewise.common.arrays import Floats
from likewise.encoders.neural.graph import Dense
from likewise.encoders.neural.transformer import Norm


@dataclass(frozen=True)
class Weights:
    """Those under one prefix. Each is read when it is asked for."""

    files: dict[str, Path]
    prefix: str = ""

    @classmethod
    def of(cls, paths: Sequence[Path]) -> Self:
        files: dict[str, Path] = {}
        for path in paths:
            with safe_open(path, "numpy") as file:
                files |= dict.fromkeys(file.keys(), path)
        return cls(files)

    def under(self, prefix: str) -> "Weights":
        return Weights(self.files, f"{self.prefix}{prefix}.")

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.files

    def __getitem__(self, name: str) -> Floats:
        with safe_open(self.files[self.prefix + name], "numpy") as file:
            return np.asarray(file.get_tensor(self.prefix + name), np.float32)

    def dense(self, name: str) -> Dense:
        weight, bias = self[f"{name}.weight"].T, f"{name}.bias"
        return Dense(weight, self[bias] if bias in self else np.zeros(weight.shape[1], np.float32))

    def norm(self, name: str) -> Norm:
        return Norm(self[f"{name}.weight"], self[f"{name}.bias"])
