"""The encoder of a collection whose vectors are made elsewhere."""

from collections.abc import Sequence
from typing import NoReturn

from PIL import Image

from likewise.encoders.base import Encoder
from likewise.errors import LikewiseError


class External(Encoder):
    name = "external"
    reads_pictures = False

    def load(self) -> NoReturn:
        raise LikewiseError(
            "This collection holds your own vectors, so it cannot read pictures. "
            "Add vectors with add_vectors or `likewise vectors import`, and search by their ids."
        )

    def encode_images(self, pictures: Sequence[Image.Image]) -> NoReturn:
        self.load()
