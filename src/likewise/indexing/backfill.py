"""Fill in what indexed images lack: descriptions, sketches, parts, writing and moments.

Each `BackfillTask` says which images lack it, how to make it of a file, and how to store it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from likewise.common.machine import workers
from likewise.common.progress import Progress
from likewise.encoders import Encoder
from likewise.errors import Unreadable, UnreadableImageError
from likewise.indexing.describing import Describer
from likewise.indexing.encoding import Encoding, Engine, details_of, encode_locally, try_decode
from likewise.media.decoder_pool import Decoder
from likewise.media.picture import Details, Moment, Picture
from likewise.store import Store
from likewise.store.databases.base import batches
from likewise.store.library.descriptions import Described
from likewise.store.library.moments import EncodedMoment

T = TypeVar("T")
READING = "Reading"
#: A sketch is made of a picture that has been reduced to about this.
SKETCHED_SIDE = 336


class BackfillTask(NamedTuple, Generic[T]):
    #: What progress calls it.
    stage: str
    #: The file of each image that lacks it, by a number such as the image's row.
    lacking: Mapping[int, Path]
    #: Gives each file's position with what it has made of it, in any order. One file may come
    #: twice: with a fault to report, and with what could be made all the same.
    make: Callable[[Sequence[Path]], Iterable[tuple[int, T | Unreadable]]]
    #: Stores a batch, keyed as `lacking` is. The flag says whether it is the last batch.
    keep: Callable[[dict[int, T], bool], None]
    at_once: int = 32


def complete(addition: BackfillTask[T], progress: Progress, skipped: list[tuple[Path, str]]) -> int:
    """Counts what was stored. A file that cannot be read now is tried again by the next run."""
    numbers, paths = list(addition.lacking), list(addition.lacking.values())
    batch, seen, count = dict[int, T](), set[int](), 0
    for position, made in addition.make(paths) if paths else ():
        if isinstance(made, Unreadable):
            skipped.append((paths[position], made.reason))
        else:
            # A full batch waits for one more, so that the last is never empty.
            if len(batch) == addition.at_once:
                addition.keep(batch, False)
                batch = {}
            batch[numbers[position]], count = made, count + 1
        seen.add(position)
        progress(addition.stage, len(seen), len(paths))
    if batch:
        addition.keep(batch, True)
    return count


def descriptions(
    store: Store, describer: Describer, paths: Sequence[str]
) -> BackfillTask[Described]:
    def make(_: Sequence[Path]) -> Iterator[tuple[int, Described]]:
        return enumerate(one for batch in batches(paths, 500) for one in describer.read(batch))

    def keep(batch: dict[int, Described], _: bool) -> None:
        store.descriptions.put(list(batch.values()))

    return BackfillTask("Describing", dict(enumerate(map(Path, paths))), make, keep, 500)


def sketches(store: Store, decoder: Decoder, folders: Sequence[str]) -> BackfillTask[Details]:
    """The task that adds missing sketches, and with them the pictures' fingerprints."""

    def of(path: Path) -> Details | Unreadable:
        picture = try_decode(decoder, path, SKETCHED_SIDE)
        return details_of(picture) if isinstance(picture, Picture) else picture

    def make(paths: Sequence[Path]) -> Iterator[tuple[int, Details | Unreadable]]:
        with workers() as pool:
            yield from enumerate(pool.map(of, paths))

    lacking = store.files.lacking_sketches(folders)
    return BackfillTask(
        "Sketching", lacking, make, lambda batch, _: store.files.add_sketches(batch)
    )


def records(
    store: Store, kind: str, stage: str, engine: Engine, folders: Sequence[str]
) -> BackfillTask[bytes]:
    """Records of one of the store's `RECORD_KINDS`, made by the engine."""

    def make(paths: Sequence[Path]) -> Iterator[tuple[int, bytes | Unreadable]]:
        for position, outcome in engine(paths, ()):
            if isinstance(outcome, Unreadable):
                yield position, outcome
            elif kind in outcome.records:
                yield position, outcome.records[kind]

    lacking = store.row_records.lacking(kind, folders)
    return BackfillTask(stage, lacking, make, partial(store.row_records.add, kind))


#: The second of a video's poster, and its other moments.
EncodedVideo = tuple[float, list[EncodedMoment]]


def moments(
    store: Store, encoder: Encoder, decoder: Decoder, folders: Sequence[str]
) -> BackfillTask[EncodedVideo]:
    """The task that encodes videos' frames. Until then, a video is found by its poster alone."""

    def make(paths: Sequence[Path]) -> Iterator[tuple[int, EncodedVideo | Unreadable]]:
        for position, path in enumerate(paths):
            frames: list[Moment] = []
            try:
                frames = decoder.moments(path, encoder.side)
            except UnreadableImageError as error:
                yield position, Unreadable(f"all but one frame: {error}")
                if not path.exists():  # its disk may be back next time. Any other fault would recur
                    continue
            encoded = [
                EncodedMoment(frames[1 + place].time, one.vector, one.records)
                for place, one in encode_locally(encoder, decoder, [f.pixels for f in frames[1:]])
                if isinstance(one, Encoding)
            ]
            yield position, (frames[0].time if frames else 0, encoded)

    def keep(batch: dict[int, EncodedVideo], _: bool) -> None:
        for lead, video in batch.items():
            store.moments.add(lead, *video)

    return BackfillTask("Videos", store.moments.lacking(folders), make, keep, 1)
