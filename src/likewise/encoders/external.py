"""Stand-ins, for a collection whose vectors were made by something that is not here."""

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


class Unavailable(Encoder):
    """A recorded encoder that cannot be had now. Searches by id and by vector still work."""

    reads_text = True

    def __init__(self, identity: dict[str, str], reason: str) -> None:
        self.name, self.revision = identity["name"], identity["revision"]
        self.preprocessing, self._reason = identity["preprocessing"], reason

    def load(self) -> NoReturn:
        raise LikewiseError(self._reason)

    def encode_images(self, pictures: Sequence[Image.Image]) -> NoReturn:
        self.load()

    def encode_text(self, texts: Sequence[str]) -> NoReturn:
        self.load()
