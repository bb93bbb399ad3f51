"""Get an image's original file, its thumbnail, a contact sheet or a video excerpt."""

from collections.abc import Sequence
from contextlib import suppress
from numbers import Real
from pathlib import Path

from likewise.common import limits
from likewise.common.machine import replacing, workers
from likewise.errors import LikewiseError, NotFoundError, UnreadableImageError
from likewise.media import sheets, thumbnails
from likewise.media.decoder_pool import Decoder
from likewise.media.formats import is_video
from likewise.media.picture import Stamp, digest
from likewise.records.results import ImageInfo
from likewise.store import Store


class Original:
    """An image's file, which is looked for only when the cache lacks what is asked of it."""

    def __init__(self, store: Store, id_: str) -> None:
        image = store.images.by_id(filter(limits.is_text, [id_])).get(id_)
        if image is None:
            raise NotFoundError(f"No image in the collection has the id {id_!r}.")
        #: The JPEG of a picture that was put.
        self.kept = None if image.digest else store.items.jpeg(id_)
        if not (self.kept or (image.paths and image.digest)):
            raise NotFoundError(f"The image {id_!r} has no file now.")
        self._store, self._image, self.digest = store, image, image.digest or ""
        self.is_video = bool(image.paths) and is_video(image.paths[0].name)

    def source(self) -> Path | bytes:
        return self.kept or self.file()

    def file(self) -> Path:
        if (path := intact_file(self._store, self._image)) is None:
            raise NotFoundError(
                f"The file of the image {self._image.id!r} has gone or changed. Index it again."
            )
        return path


def picture(
    store: Store, decoder: Decoder, id_: str, *, large: bool = False, time: float | None = None
) -> bytes:
    original = Original(store, id_)
    second = _second(time) if original.is_video and time is not None else None

    def render(box: tuple[int, int]) -> bytes:
        return thumbnails.render(decoder, original.source(), box, second)

    if original.kept:  # it leaves nothing in the cache that would outlast its removal
        return original.kept if large else render(thumbnails.THUMBNAIL_BOX)
    if large:
        return render(thumbnails.PREVIEW_BOX)
    name = original.digest + f"-{second}" * original.is_video
    return thumbnails.kept(store.database.cache, name, lambda: render(thumbnails.THUMBNAIL_BOX))


def sheet(store: Store, decoder: Decoder, ids: Sequence[str], names: Sequence[str]) -> bytes:
    if not ids:
        raise LikewiseError("There are no images to put on a sheet.")

    def thumbnail(id_: str) -> bytes | None:
        with suppress(NotFoundError, UnreadableImageError):
            return picture(store, decoder, id_)
        return None

    with workers() as pool:
        return sheets.sheet(list(pool.map(thumbnail, ids)), names)


def stretch(store: Store, decoder: Decoder, id_: str, start: float) -> bytes:
    """Some seconds of a video, as MP4. The cache keeps the excerpts that were made last."""
    if not (original := Original(store, id_)).is_video:
        raise NotFoundError(f"The image {id_!r} is not a video.")
    folder, start = store.database.cache / "stretches", _second(start)
    with suppress(OSError):
        return (folder / f"{original.digest}-{start}.mp4").read_bytes()
    made = decoder.stretch(original.file(), start)
    with suppress(OSError):  # a cache may be full or read-only
        with replacing(folder / f"{original.digest}-{start}.mp4") as scratch:
            scratch.write_bytes(made)
        room = limits.STRETCHES_BYTES
        for file in sorted(folder.glob("*.mp4"), key=lambda one: -one.stat().st_mtime_ns):
            if (room := room - file.stat().st_size) < 0:
                file.unlink()
    return made


def _second(given: object) -> float:
    if not (isinstance(given, Real) and 0 <= float(given) < 1e7):
        raise LikewiseError(f"A time in a video is in seconds from its start, not {given!r}.")
    return round(float(given), 2)


def intact_file(store: Store, image: ImageInfo) -> Path | None:
    """Whatever has taken a photo's place, such as a link to a private file, is not handed out."""
    for path in image.paths:
        with suppress(OSError, UnreadableImageError):
            if store.files.stamp(path) == Stamp.of(path.stat()) or digest(path) == image.digest:
                return path
    return None
