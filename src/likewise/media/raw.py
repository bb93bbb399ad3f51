"""Camera RAW files to pictures."""

import io
from contextlib import suppress
from types import ModuleType
from typing import TYPE_CHECKING, BinaryIO

from PIL import Image

from likewise.errors import import_extra
from likewise.media import fingerprint
from likewise.media.formats import suffix
from likewise.media.picture import check_size

if TYPE_CHECKING:
    from tifffile import TiffPage, TiffTag

_JPEG_XL, _MOSAIC, _LINEAR = 52546, 32803, 34892
#: The tags that say how to develop a DNG: the camera, its orientation, its mosaic, and DNG's own
#: from its version to its colour matrices.
_DEVELOPING = {271, 272, 274, 33421, 33422, *range(50706, 50740), 50778, 50779, 50829, 50964, 50965}


def develop(file: BinaryIO) -> tuple[Image.Image, tuple[int, int], str] | None:
    """Upright pixels, the full size and a fingerprint. None if it is no RAW file that we read."""
    rawpy = import_extra("rawpy", "raw")
    try:
        with rawpy.imread((suffix(file.name) == "dng" and _uncompressed(file)) or file) as raw:
            width, height = raw.sizes.width, raw.sizes.height
            check_size(width, height)
            size = (height, width) if raw.sizes.flip & 4 else (width, height)
            hashed = fingerprint.of([raw.raw_image.tobytes()], size, raw.sizes.flip)
            pixels = raw.postprocess(half_size=True, use_camera_wb=True)
    except (rawpy.LibRawFileUnsupportedError, rawpy.LibRawIOError):
        return None
    return Image.fromarray(pixels), size, hashed


def _uncompressed(file: BinaryIO) -> BinaryIO | None:
    """LibRaw cannot unpack a DNG that is compressed with JPEG XL, so it gets a plain copy."""
    tifffile = import_extra("tifffile", "raw")
    try:
        with suppress(tifffile.TiffFileError, IndexError), tifffile.TiffFile(file) as tiff:
            first = tiff.pages[0]
            for page in (first, *(first.pages or ())):
                if page.compression == _JPEG_XL and page.photometric in (_MOSAIC, _LINEAR):
                    check_size(page.imagewidth, page.imagelength)
                    return _plain_dng(tifffile, page, (*first.tags, *page.tags))
    finally:
        file.seek(0)
    return None


def _plain_dng(tifffile: ModuleType, page: "TiffPage", tags: tuple["TiffTag", ...]) -> BinaryIO:
    kept = {tag.code: tag.astuple() for tag in tags if tag.code in _DEVELOPING}
    copy = io.BytesIO()
    tifffile.imwrite(
        copy,
        page.asarray(maxworkers=1),
        extratags=list(kept.values()),
        photometric=page.photometric,
        byteorder=page.parent.byteorder,
        planarconfig="contig" if page.samplesperpixel > 1 else None,
    )
    copy.seek(0)
    return copy
