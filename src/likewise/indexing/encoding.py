"""Decode and encode many pictures on every core of this machine."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

from likewise.arrays import Floats
from likewise.encoders import Encoder
from likewise.errors import UnreadableImageError
from likewise.images.decoder import Decoder
from likewise.images.picture import Details, Picture, Source
from likewise.machine import cores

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
    vectors = iter(encoder.encode_images(pixels) if pixels else ())
    return [one if isinstance(one, str) else (next(vectors), one.details) for one in decoded]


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
