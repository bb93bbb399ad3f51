"""What a search needs at hand: the encoder, the active model and the images to score."""

import threading
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from likewise import encoders
from likewise.arrays import Floats, unpack
from likewise.catalogue.view import View
from likewise.encoders import Encoder, Runtime
from likewise.errors import LikewiseError
from likewise.images.decoder import Decoder
from likewise.images.picture import Source
from likewise.indexing.encoding import Engine, encode_locally
from likewise.store import Store


class Catalogue:
    """Follows the database, so that what another process changes is seen at the next call."""

    def __init__(self, store: Store, runtime: Runtime) -> None:
        self.store, self.runtime, self.decoder = store, runtime, Decoder()
        self._lock = threading.Lock()
        self._view: View | None = None
        self._encoders: dict[str, Encoder] = {}

    @property
    def encoder(self) -> Encoder:
        state = self.store.state()
        if state.identity not in self._encoders:
            encoder = encoders.create(state.encoder["name"], self.runtime)
            if arrays := self.store.encoder.arrays():
                encoder.restore(unpack(arrays))
            self._encoders = {state.identity: encoder}
        return self._encoders[state.identity]

    def matching_encoder(self) -> Encoder:
        """The encoder, if the vectors that it makes today can join those that are stored."""
        encoder, stored = self.encoder, self.store.state().encoder
        if encoder.identity != stored:
            raise LikewiseError(
                f"This collection's vectors come from another revision of {encoder.name}. "
                f"Run `likewise reencode {encoder.name}`, which keeps the log."
            )
        return encoder

    def engine(self) -> Engine:
        return partial(encode_locally, self.matching_encoder(), self.decoder)

    def encode(self, sources: Sequence[Source]) -> list[Floats | str]:
        """Each picture's vector, or the reason why it has none."""
        outcomes = self.engine()(sources) if sources else ()
        return [one if isinstance(one, str) else one[0] for _, one in outcomes]

    def phrases(self, texts: Iterable[str], *, keep: bool) -> dict[str, Floats]:
        """The vectors of these words. Those that are kept need no encoder the next time."""
        texts = list(dict.fromkeys(texts))
        known = self.store.vectors.phrases(texts)
        if missing := [text for text in texts if text not in known]:
            vectors = np.asarray(self.matching_encoder().encode_text(missing), np.float32)
            known |= (new := dict(zip(missing, vectors, strict=True)))
            if keep:
                self.store.vectors.keep_phrases(new)
        return known

    def view(self) -> View:
        with self._lock:
            if self._view is None or not self._view.is_current(self.store.state()):
                self._view = View(self.store, self.encoder.mixed_units, self._view)
            return self._view

    def close(self) -> None:
        self.decoder.close()
        self.store.database.close()
        self._view, self._encoders = None, {}
