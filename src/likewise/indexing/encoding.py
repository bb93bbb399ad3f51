"""Decode and encode many pictures on every core of this machine."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from likewise.common import limits
from likewise.common.arrays import Floats, unit
from likewise.common.machine import cores, workers
from likewise.encoders import Encoder
from likewise.encoders.base import Regions
from likewise.errors import LikewiseError, Unreadable, UnreadableImageError
from likewise.media import sketch
from likewise.media.decoder_pool import Decoder
from likewise.media.picture import Details, Picture, Source
from likewise.ranking.images import parts
from likewise.store import schema


class Encoding(NamedTuple):
    vector: Floats
    details: Details
    #: What its row is to have beside the vector, by kind.
    records: Mapping[str, bytes]

    @property
    def parts(self) -> bytes | None:
        """The record of its parts, if the encoder gives any."""
        return self.records.get(schema.parts.name)


Outcome = Encoding | Unreadable
#: Gives the outcome of each source with its position, in any order. A picture with one of the
#: given fingerprints is not encoded, and its vector is `NOT_ENCODED`.
Engine = Callable[[Iterable[Source], Collection[str]], Iterator[tuple[int, Outcome]]]

NOT_ENCODED = np.zeros(0, np.float32)
GPU_BATCH = 32


def try_decode(decoder: Decoder, source: Source, side: int) -> Picture | Unreadable:
    try:
        return decoder.decode(source, side)
    except UnreadableImageError as error:
        return Unreadable(str(error))


def encode_batch(
    encoder: Encoder, decoder: Decoder, sources: Sequence[Source], known: Collection[str] = ()
) -> list[Outcome]:
    decoded = [try_decode(decoder, source, encoder.side) for source in sources]
    pictures = {place: one for place, one in enumerate(decoded) if isinstance(one, Picture)}
    details = {place: details_of(one) for place, one in pictures.items()}
    outcomes = [
        one if isinstance(one, Unreadable) else Encoding(NOT_ENCODED, details[place], {})
        for place, one in enumerate(decoded)
    ]
    if new := {n: one for n, one in pictures.items() if one.details.fingerprint not in known}:
        wholes, regions = encoder.encode_parts([one.pixels for one in new.values()])
        wholes = _checked(encoder, wholes, len(new))
        for (place, one), vector, its in zip(new.items(), wholes, regions, strict=True):
            records = {schema.parts.name: _packed(encoder, its, len(vector))} if its else {}
            outcomes[place] = Encoding(
                vector, details[place], {**records, **encoder.records(one.pixels)}
            )
    return outcomes


def details_of(picture: Picture) -> Details:
    return replace(picture.details, sketch=sketch.of(picture.pixels))


def _packed(encoder: Encoder, regions: Regions, width: int) -> bytes:
    vectors = _checked(encoder, regions.vectors, len(regions.boxes))
    if (
        vectors.shape[1] != width
        or len(vectors) > parts.PARTS
        or np.shape(regions.boxes)[1:] != (4,)
    ):
        raise LikewiseError(
            f"The encoder {encoder.name} must give at most {parts.PARTS} parts for a picture, "
            "each with a box, and a vector as long as the picture's."
        )
    return parts.pack(unit(vectors), np.asarray(regions.boxes))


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
    limits.at_most(rows.shape[1], limits.VECTOR_WIDTH, "numbers in a vector")
    return rows


def encode_locally(
    encoder: Encoder, decoder: Decoder, sources: Iterable[Source], known: Collection[str] = ()
) -> Iterator[tuple[int, Outcome]]:
    """An `Engine` that keeps the order. Each thread decodes, then encodes, so no core idles."""
    size = GPU_BATCH if encoder.runtime.device == "cuda" else 1
    remaining, position = iter(sources), 0
    running: deque[Future[list[Outcome]]] = deque()
    with workers() as pool:
        while (batch := list(islice(remaining, size))) or running:
            if batch:
                encoder.load()
                running.append(pool.submit(encode_batch, encoder, decoder, batch, known))
            if not batch or len(running) > 4 * cores():
                for outcome in running.popleft().result():
                    yield position, outcome
                    position += 1
