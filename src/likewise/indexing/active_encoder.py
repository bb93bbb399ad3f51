"""The encoder that a collection uses now. Another process may change it at any time."""

from collections.abc import Iterable, Sequence
from functools import partial
from math import ceil, floor

import numpy as np
from PIL import Image

from likewise import encoders
from likewise.common.arrays import Floats, unpack
from likewise.common.machine import LruCache
from likewise.encoders import Encoder, Runtime
from likewise.encoders.external import Unavailable
from likewise.encoders.nouns import Nouns
from likewise.errors import LikewiseError
from likewise.indexing.encoding import Outcome, encode_locally
from likewise.media.decoder_pool import Decoder
from likewise.media.picture import Source
from likewise.ranking.query import Text
from likewise.records.results import Box
from likewise.store import Store

PHRASES_KEPT = 256


class ActiveEncoder:
    def __init__(
        self, store: Store, runtime: Runtime, decoder: Decoder, given: Encoder | None
    ) -> None:
        """`given` is the caller's own encoder object, which the registry could not make by name."""
        self._store, self._runtime, self._decoder, self._given = store, runtime, decoder, given
        self._made: dict[str, Encoder] = {}
        self._recent, self._nouns = LruCache(PHRASES_KEPT), LruCache(1)

    def __call__(self) -> Encoder:
        state = self._store.state()
        if (encoder := self._made.get(state.identity)) is None:
            encoder = self._given
            if not (encoder and _is_meant(encoder, state.encoder)):
                encoder = encoders.recorded(state.encoder, self._runtime)
            if arrays := self._store.encoder.arrays():
                encoder.restore(unpack(arrays))
            self._made = {state.identity: encoder}
        return encoder

    def matching(self) -> Encoder:
        """The encoder, if the vectors that it makes today can join those that are stored."""
        if isinstance(self(), Unavailable):  # its disk or the network may be back
            self._made = {}
        if not (encoder := self()).makes(self._store.state().encoder):
            raise LikewiseError(
                f"This collection's vectors come from another revision of {encoder.name}. "
                f"Run `likewise reencode {encoder.name}`, which keeps the log."
            )
        return encoder

    def encodings(self, sources: Sequence[Source]) -> list[Outcome]:
        outcomes = encode_locally(self.matching(), self._decoder, sources) if sources else ()
        return [one for _, one in outcomes]

    def picture(self, source: Source, side: int) -> Image.Image:
        return self._decoder.decode(source, side).pixels

    def cut(self, source: Source, box: Box) -> Image.Image:
        """A box of a picture, as sharp as the encoder can use."""
        side = self().side / max(min(box[2] - box[0], box[3] - box[1]), 1 / 16)
        pixels = self.picture(source, round(side))
        (x0, y0), (x1, y1) = (np.reshape(box, (2, 2)) * pixels.size).tolist()
        return pixels.crop((floor(x0), floor(y0), ceil(x1), ceil(y1)))

    def phrases(self, texts: Iterable[str], *, keep: bool) -> dict[str, Floats]:
        """The vectors of these phrases. With `keep`, new ones are stored in the database."""
        texts = list(dict.fromkeys(texts))
        known = self._store.vectors.phrases(texts)
        if missing := [text for text in texts if text not in known]:
            encoder, identity = self.matching(), self._store.state().identity
            new = {
                text: self._recent.get((identity, text), partial(_encoded_text, encoder, text))
                for text in missing
            }
            known |= new
            if keep and not self._store.database.read_only:
                self._store.vectors.keep_phrases(new)
        return known

    def texts(self, texts: Iterable[str], *, keep: bool) -> dict[str, Text]:
        """As `phrases`, with all that a ranker needs to know of each."""
        vectors, encoder = self.phrases(texts, keep=keep), self()
        if isinstance(encoder, Unavailable) or not vectors:  # kept words still rank
            return {text: Text(vector) for text, vector in vectors.items()}
        return {text: self.nouns().text(text, vector) for text, vector in vectors.items()}

    def nouns(self) -> Nouns:
        return self._nouns.get(self._store.state().identity, lambda: Nouns(self()))

    def offer(self, encoder: Encoder) -> None:
        """Use this very object, now that the collection records it."""
        self._made, self._given = {}, encoder

    def close(self) -> None:
        self._made, self._given = {}, None
        self._recent, self._nouns = LruCache(PHRASES_KEPT), LruCache(1)


def _encoded_text(encoder: Encoder, text: str) -> Floats:
    return np.asarray(encoder.encode_text([text])[0], np.float32)


def choose(store: Store, choice: encoders.Choice, runtime: Runtime) -> Encoder | None:
    """The encoder that a caller asks for, which must be the collection's.

    None if the choice is just the recorded name, which `ActiveEncoder` resolves when needed.
    """
    recorded = store.state().encoder
    if choice == recorded["name"]:
        return None
    if not _is_meant(encoder := encoders.create(choice, runtime), recorded):
        raise LikewiseError(
            f"{store.database.name} uses the {recorded['name']} encoder, not {encoder.name}. "
            f"Use another collection, or run `likewise reencode {encoder.name}`."
        )
    return encoder


def _is_meant(encoder: Encoder, recorded: dict[str, str]) -> bool:
    """Whether this is the recorded encoder, though perhaps at another revision."""
    return encoder.name == recorded["name"] or encoder.makes(recorded)
