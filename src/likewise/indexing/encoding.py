"""Decode and encode many pictures on every core of this machine."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

import numpy as np

from likewise.arrays import Floats
from likewise.encoders import Encoder
from likewise.errors import LikewiseError, UnreadableImageError
from likewise.machine import cores
from likewise.media.decoder import Decoder
from likewise.media.picture import Details, Picture, Source

#: A picture's vector and details, or the reason why it has none.
Outcome = tuple[Floats, Details] | str
#: Gives the outcome of each source with its position, in any order.
Engine = Callable[[Iterable[Source]], Iterator[tuple[int, Outcome]]]

GPU_BATCH = 32


def try_decode(decoder: Decoder, source: Source, side: int) -> Picture | str:
    try:
        return decoder.decode(source, side)
    except UnreadableImageError as error:
        return str(error)


def encode_batch(encoder: Encoder, decoder: Decoder, sources: Sequence[Source]) -> list[Outcome]:
    decoded = [try_decode(decoder, source, encoder.side) for source in sources]
    pixels = [picture.pixels for picture in decoded if isinstance(picture, Picture)]
    vectors = iter(_checked(encoder, encoder.encode_images(pixels), len(pixels)) if pixels else ())
    return [one if isinstance(one, str) else (next(vectors), one.details) for one in decoded]


def _checked(encoder: Encoder, vectors: object, count: int) -> Floats:
    """One faulty vector would spoil every ranking, and a user's own encoder may give one."""
    try:
        rows = np.asarray(vectors, np.float32)
    except (TypeError, ValueError):
        rows = np.zeros(0, np.float32)
    if rows.ndim != 2 or len(rows) != count or not rows.size or not np.isfinite(rows).all():
        raise LikewiseError(
            f"The encoder {encoder.name} must give one row of finite numbers for each picture."
        )
    return rows


def encode_locally(
    encoder: Encoder, decoder: Decoder, sources: Iterable[Source]
) -> Iterator[tuple[int, Outcome]]:
    """An `Engine` that keeps the order. Each thread decodes, then encodes, so no core idles."""
    size = GPU_BATCH if encoder.runtime.device == "cuda" else 1
    remaining, position = iter(sources), 0
    running: deque[Future[list[Outcome]]] = deque()
    pool = ThreadPoolExecutor(cores())
    try:
        while (batch := list(islice(remaining, size))) or running:
            if batch:
                encoder.load()
                running.append(pool.submit(encode_batch, encoder, decoder, batch))
            if not batch or len(running) > 4 * cores():
                for outcome in running.popleft().result():
                    yield position, outcome
                    position += 1
    finally:
        pool.shutdown(cancel_futures=True)
