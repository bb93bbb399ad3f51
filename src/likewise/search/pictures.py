"""The pictures of a collection's images."""

from likewise import limits
from likewise.errors import NotFoundError
from likewise.media import thumbnails
from likewise.media.decoder import Decoder
from likewise.store import Store


def picture(store: Store, decoder: Decoder, id_: str, *, large: bool = False) -> bytes:
    image = store.images.by_id(filter(limits.is_text, [id_])).get(id_)
    if image is None:
        raise NotFoundError(f"No image in the collection has the id {id_!r}.")
    if not image.paths or image.digest is None:
        raise NotFoundError(f"The image {id_!r} has no file now.")
    if large:
        return thumbnails.render(decoder, image.paths[0], thumbnails.PREVIEW_BOX)
    return thumbnails.thumbnail(decoder, image.paths[0], image.digest, store.database.cache)
