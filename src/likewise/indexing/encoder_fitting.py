"""Fit an encoder that needs training, such as visual words, on the collection's pictures."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from PIL import Image

from likewise.common.progress import Progress, tracked
from likewise.encoders.base import Encoder, Marks
from likewise.indexing.encoding import try_decode
from likewise.media.decoder_pool import Decoder
from likewise.media.picture import Picture
from likewise.records.log import Example, LoggedSearch, ids_in

PICTURES = 300


def fit(
    encoder: Encoder,
    decoder: Decoder,
    paths: dict[str, Path],
    log: Sequence[LoggedSearch],
    settings: Mapping[str, object],
    progress: Progress,
) -> None:
    """Fit it to the pictures of the latest searches, and some from everywhere. `paths` is by id."""
    places: dict[Path, int] = {}

    def place(ids: Sequence[Example]) -> list[int]:
        known = (paths[i] for i in ids_in(ids) if i in paths)
        return [places.setdefault(path, len(places)) for path in known]

    def pictures() -> Iterator[Image.Image | None]:
        for path in tracked(list(places), "Fitting the encoder", progress):
            picture = try_decode(decoder, path, encoder.side)
            yield picture.pixels if isinstance(picture, Picture) else None

    searches = [
        Marks(place(search.like + search.yes), place(search.unlike + search.no))
        for search in reversed(log)
        if search.marks and len(places) < 2 * PICTURES
    ]
    place(list(paths)[:: max(len(paths) // PICTURES, 1)][:PICTURES])
    encoder.fit(pictures(), searches, **settings)
