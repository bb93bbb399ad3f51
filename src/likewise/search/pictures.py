"""The pictures of a collection's images."""

from contextlib import suppress
from pathlib import Path

from likewise import limits
from likewise.errors import NotFoundError, UnreadableImageError
from likewise.media import thumbnails
from likewise.media.decoder import Decoder
from likewise.media.picture import Stamp, digest
from likewise.records import ImageInfo
from likewise.store import Store


def picture(store: Store, decoder: Decoder, id_: str, *, large: bool = False) -> bytes:
    image = store.images.by_id(filter(limits.is_text, [id_])).get(id_)
    if image is None:
        raise NotFoundError(f"No image in the collection has the id {id_!r}.")
    if not image.paths or image.digest is None:
        raise NotFoundError(f"The image {id_!r} has no file now.")

    def file() -> Path:
        if (path := intact_file(store, image)) is None:
            raise NotFoundError(
                f"The file of the image {id_!r} has gone or changed. Index it again."
            )
        return path

    if large:
        return thumbnails.render(decoder, file(), thumbnails.PREVIEW_BOX)
    return thumbnails.thumbnail(decoder, file, image.digest, store.database.cache)


def intact_file(store: Store, image: ImageInfo) -> Path | None:
    """Whatever has taken a photo's place, such as a link to a private file, is not handed out."""
    for path in image.paths:
        with suppress(OSError, UnreadableImageError):
            now = Stamp.of(path.stat())
            # An earlier format did not keep the time of change.
            is_same = store.files.stamp(path) in (now, now._replace(changed=None))
            if is_same or digest(path) == image.digest:
                return path
    return None
