"""A contact sheet: numbered thumbnails in one JPEG."""

import io
import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

#: Assistants shrink a picture whose side is much longer than this.
WIDTH = 1500
LARGEST_CELL, GAP, BAND = 360, 6, 30
SIGNATURE = b"A contact sheet by Likewise"


def sheet(thumbnails: Sequence[bytes | None]) -> bytes:
    """Each number stands above its picture, from 1. None leaves a grey cell."""
    across = math.ceil(math.sqrt(1.2 * len(thumbnails)))
    across, cell = min(across, len(thumbnails)), min(WIDTH // across, LARGEST_CELL)
    down, font = math.ceil(len(thumbnails) / across), ImageFont.load_default(BAND - 6)
    page = Image.new("RGB", (across * cell, down * (cell + BAND)), "white")
    pen, side = ImageDraw.Draw(page), cell - 2 * GAP
    for place, thumbnail in enumerate(thumbnails):
        left, top = place % across * cell + GAP, place // across * (cell + BAND) + GAP
        pen.text((left, top), str(place + 1), "black", font)
        picture = Image.open(io.BytesIO(thumbnail)) if thumbnail else Image.new("L", (1, 1), 200)
        page.paste(ImageOps.contain(picture, (side, side)), (left, top + BAND))
    page.save(buffer := io.BytesIO(), "JPEG", quality=85, comment=SIGNATURE)
    return buffer.getvalue()


def is_sheet(file: Path) -> bool:
    """Only a sheet may be written over. Any other picture could be someone's photo."""
    with file.open("rb") as stream:
        return SIGNATURE in stream.read(100)
