"""Draw synthetic pictures for the demo, with independent shapes, colours and textures."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from likewise.common.arrays import Bools, Floats

SIDE = 224
#: Each shape's corners, and how far in every second one lies.
SHAPES = {
    "circle": (60, 1),
    "square": (4, 1),
    "triangle": (3, 1),
    "star": (10, 0.5),
    "hexagon": (6, 1),
}
COLOURS = {
    "red": (205, 45, 45),
    "green": (40, 150, 70),
    "blue": (40, 90, 205),
    "orange": (240, 140, 20),
    "purple": (135, 55, 175),
    "black": (35, 35, 40),
}
TEXTURES = "plain", "striped", "dotted", "chequered", "ringed"


class Design(NamedTuple):
    texture: str
    colour: str
    shape: str

    def __str__(self) -> str:
        return " ".join(self)


def draw(design: Design, rng: np.random.Generator) -> Image.Image:
    corners, inset = SHAPES[design.shape]
    angles = rng.uniform(0, np.pi) + np.arange(corners) * 2 * np.pi / corners
    radii = rng.uniform(0.32, 0.45) * SIDE * np.where(np.arange(corners) % 2, inset, 1)
    points = complex(*rng.uniform(0.45, 0.55, 2)) * SIDE + radii * np.exp(1j * angles)
    outline = Image.new("L", (SIDE, SIDE))
    ImageDraw.Draw(outline).polygon([(point.real, point.imag) for point in points], 255)
    colour = np.array(COLOURS[design.colour])
    fill = Image.fromarray(_pattern(design.texture, rng).astype(np.uint8))
    fill.putpalette(np.array([colour, colour + (255 - colour) * 0.3], np.uint8).tobytes())
    ground = Image.new("RGB", (SIDE, SIDE), tuple(rng.integers(225, 256, 3).tolist()))
    return Image.composite(fill.convert("RGB"), ground, outline)


def _pattern(texture: str, rng: np.random.Generator) -> Bools:
    """Where the colour is lighter."""
    angle, period = rng.uniform(0, np.pi), rng.uniform(12, 20)
    if texture == "plain":
        return np.zeros((SIDE, SIDE), bool)
    rows, columns = np.indices((SIDE, SIDE)) - SIDE / 2
    turned = (columns + 1j * rows) * np.exp(1j * angle) / period
    x, y = _fraction(turned.real), _fraction(turned.imag)
    patterns: dict[str, Callable[[], Bools]] = {
        "striped": lambda: x < 0.5,
        "dotted": lambda: np.hypot(x - 0.5, y - 0.5) < 0.28,
        "chequered": lambda: (x < 0.5) ^ (y < 0.5),
        "ringed": lambda: _fraction(np.abs(turned)) < 0.5,
    }
    return patterns[texture]()


def _fraction(values: Floats) -> Floats:
    """The same as `values % 1`, which is many times slower."""
    return values - np.floor(values)


def draw_gallery(folder: Path, numbers: range) -> dict[Path, Design]:
    rng, designs = np.random.default_rng(numbers.start), {}
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        design = Design(*(str(rng.choice(list(each))) for each in (TEXTURES, COLOURS, SHAPES)))
        path = folder.resolve() / f"{'-'.join(design)}-{number}.png"
        draw(design, rng).save(path, compress_level=1)
        designs[path] = design
    return designs
