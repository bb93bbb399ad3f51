"""The store, encoder, decoder and caches that every search of a collection shares."""

from typing import NamedTuple

from likewise.exchange import pictures
from likewise.indexing.active_encoder import ActiveEncoder
from likewise.learning.clicks import ClickMemory
from likewise.media.decoder_pool import Decoder
from likewise.media.picture import Picture
from likewise.retrieval.snapshot import Snapshots
from likewise.store import Store


class Context(NamedTuple):
    store: Store
    encoder: ActiveEncoder
    snapshots: Snapshots
    decoder: Decoder
    clicks: ClickMemory

    def picture(self, id_: str) -> bytes:
        """An image's thumbnail."""
        return pictures.picture(self.store, self.decoder, id_)

    def pixels(self, id_: str, side: int) -> Picture:
        return self.decoder.decode(pictures.Original(self.store, id_).source(), side)
