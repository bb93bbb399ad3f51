"""A contact sheet: numbered and named thumbnails in one JPEG."""

import io
import math
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from likewise.common.messages import displayed

#: Assistants shrink a picture whose side is much longer than this.
WIDTH = 1500
LARGEST_CELL, GAP, BAND = 360, 6, 30
SIGNATURE = b"A contact sheet by Likewise"
#: Of macOS, Linux and Windows. Pillow's own font has little more than ASCII.
_FONTS = "Arial Unicode.ttf", "DejaVuSans.ttf", "LiberationSans-Regular.ttf", "arial.ttf"

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


def sheet(thumbnails: Sequence[bytes | None], names: Sequence[str]) -> bytes:
    """Above each picture stand its number, from 1, and its name. None leaves a grey cell."""
    across = math.ceil(math.sqrt(1.2 * len(thumbnails)))
    across, cell = min(across, len(thumbnails)), min(WIDTH // across, LARGEST_CELL)
    down, font = math.ceil(len(thumbnails) / across), ImageFont.load_default(BAND - 6)
    page = Image.new("RGB", (across * cell, down * (cell + BAND)), "white")
    pen, side = ImageDraw.Draw(page), cell - 2 * GAP
    small = _font(min(max(cell // 18, 11), 16))
    for place, (thumbnail, name) in enumerate(zip(thumbnails, names, strict=True)):
        left, top = place % across * cell + GAP, place // across * (cell + BAND) + GAP
        indent, line = font.getlength(f"{place + 1} "), top + BAND - GAP
        pen.text((left, line), str(place + 1), "black", font, "ls")
        pen.text((left + indent, line), _fitted(name, small, side - indent), "black", small, "ls")
        picture = Image.open(io.BytesIO(thumbnail)) if thumbnail else Image.new("L", (1, 1), 200)
        page.paste(ImageOps.contain(picture, (side, side)), (left, top + BAND))
    page.save(buffer := io.BytesIO(), "JPEG", quality=85, comment=SIGNATURE)
    return buffer.getvalue()


@cache
def _font(size: int) -> Font:
    for name in _FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)


def _fitted(name: str, font: Font, room: float) -> str:
    """A long name loses its middle, since its end often tells it from the next."""
    name = text = " ".join(unicodedata.normalize("NFC", displayed(name)).split())
    kept = min(len(name), 100)
    while font.getlength(text) > room and (kept := kept - 1) > 1:
        text = f"{name[: kept // 3]}…{name[kept // 3 - kept :]}"
    return text


def is_sheet(file: Path) -> bool:
    """Only a sheet may be written over. Any other picture could be someone's photo."""
    with file.open("rb") as stream:
        return SIGNATURE in stream.read(100)
