"""What the transformer encoders share."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from PIL import Image

from likewise.arrays import Floats
from likewise.encoders.base import Encoder, Runtime
from likewise.encoders.neural.checkpoint import Checkpoint
from likewise.encoders.neural.tower import Tower


class NeuralEncoder(Encoder):
    checkpoint: ClassVar[Checkpoint]
    input_side: ClassVar[int]

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._images = Tower(f"{self.name}-images", self.checkpoint, runtime)

    def load(self) -> None:
        self._images.load()

    def encode_images(self, pictures: Sequence[Image.Image]) -> Floats:
        size = self.input_side, self.input_side
        resized = [picture.resize(size, Image.Resampling.BICUBIC) for picture in pictures]
        return self._images.run(np.stack([np.asarray(picture) for picture in resized]))
