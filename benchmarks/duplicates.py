"""How often two files are taken for duplicates: true copies, and pictures that differ a little.

python -m benchmarks.duplicates PHOTOS [--skip N]
"""

import argparse
import io
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

from likewise.media import alignment, differences, sketch
from likewise.media.decode import tidy
from likewise.media.thumbnails import THUMBNAIL_BOX

#: Width, height and the size of the type: a receipt, a phone's screen, a desktop's, and a letter.
PAGES = (600, 800, 22), (1170, 2532, 44), (1920, 1080, 15), (1240, 1754, 24)
INKS = ("white", "black"), ("#181818", "#ddd"), ("#f4f0e6", "#444")


def jpeg(image, quality):
    image.convert("RGB").save(saved := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(saved).convert("RGB")


def smaller(image):
    return image.resize([round(0.75 * side) for side in image.size], Image.Resampling.LANCZOS)


SAVES = (lambda i: jpeg(i, 90), lambda i: jpeg(i, 50), lambda i: jpeg(smaller(i), 90))
EDITS = (
    lambda i: i.reduce(3),
    lambda i: ImageOps.colorize(i.convert("L"), "#210", "#fec"),
    lambda i: ImageOps.mirror(i).rotate(90, expand=True),
    lambda i: ImageOps.expand(i, 70, "black"),
    lambda i: i.crop((i.width // 4, i.height // 20, i.width, 3 * i.height // 4)),
)


def page(seed, step):
    """Lines of nonsense, and a sum of which one digit is `step` higher."""
    rng, (width, height, size) = np.random.default_rng(seed), PAGES[seed % len(PAGES)]
    ground, ink = INKS[seed % len(INKS)]
    letters, count = list("etaoinshrdlu  "), height // size // 2 - 1
    lines = ["".join(rng.choice(letters, rng.integers(9, width // size * 2))) for _ in range(count)]
    lines[rng.integers(count)] = f"Total 1{(seed + step) % 10}.50"
    draw = ImageDraw.Draw(image := Image.new("RGB", (width, height), ground))
    for row, line in enumerate(lines):
        draw.text((size, size + 2 * size * row), line, ink, ImageFont.load_default(size))
    return image


def moved(photo, seed, share):
    """A disc of this share of the side has moved by a quarter of itself, where there is detail."""
    rng, side = np.random.default_rng(seed), int(min(photo.size) * share)
    corners = rng.integers(side, np.subtract(photo.size, 2 * side), (4, 2)).tolist()
    boxes = ((x, y, x + side, y + side) for x, y in corners)
    box = max(boxes, key=lambda one: np.std(photo.crop(one).convert("L")))
    ImageDraw.Draw(mask := Image.new("L", (side, side))).ellipse((0, 0, side, side), 255)
    to = box[0] + side // 4, box[1] + side // 6
    (frame := photo.copy()).paste(photo.crop(box), to, mask.filter(ImageFilter.GaussianBlur(1)))
    return frame


def tinted(photo, seed):
    """A square of a twentieth of the side has another hue, and is as bright as before."""
    rng, side = np.random.default_rng(seed), min(photo.size) // 20
    (x, y), angle = rng.integers(side, np.subtract(photo.size, 2 * side)), rng.uniform(0, 2 * np.pi)
    pixels = np.array(photo.convert("YCbCr"), float)
    pixels[y : y + side, x : x + side, 1:] += 40 * np.array([np.cos(angle), np.sin(angle)])
    return Image.frombytes("YCbCr", photo.size, pixels.clip(0, 255).astype("u1").tobytes())


def pairs(photos, skip):
    for seed, path in enumerate(photos, skip):
        photo = Image.open(path).convert("RGB")
        yield from (("A photo, saved again", photo, save(photo)) for save in SAVES)
        yield from (("A photo, edited", photo, jpeg(edit(photo), 50)) for edit in EDITS)
        yield "A photo, 30% brighter", photo, jpeg(ImageEnhance.Brightness(photo).enhance(1.3), 50)
        yield "A spot in another hue", photo, SAVES[seed % len(SAVES)](tinted(photo, seed))
        for share in (0.04, 0.1):
            other = moved(photo, seed, share)
            yield from ((f"A disc of {share:.0%} moved", photo, save(other)) for save in SAVES)
    for seed in range(skip, skip + 24):
        first, second = page(seed, 0), page(seed, 1 + seed % 9)
        yield from (("A page, saved again", first, save(first)) for save in SAVES)
        yield from (("A page with another digit", first, save(second)) for save in SAVES)


def is_duplicate(first, second):
    small = (
        ImageOps.contain(one, tuple(map(min, one.size, THUMBNAIL_BOX))) for one in (first, second)
    )
    if (fit := alignment.fit(*(alignment.Features.of(jpeg(one, 85)) for one in small))) is None:
        return False
    seen = differences.compare(*(tidy(i, differences.SIDE) for i in (first, second)), fit.placing)
    return not seen.differs and seen.first_holds


def sketches_fit(first, second):
    ours, theirs = sketch.of(first), sketch.of(second)
    return sketch.may_hold(ours, [theirs])[0] or sketch.may_hold(theirs, [ours])[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="A folder, whose last 40 files are used.")
    parser.add_argument("--skip", type=int, default=0, help="Pass over so many files and pages.")
    given, found = parser.parse_args(), defaultdict(list)
    for kind, *both in pairs(
        sorted(given.photos.iterdir())[: -given.skip or None][-40:], given.skip
    ):
        found[kind].append((sketches_fit(*both), is_duplicate(*both)))
    for kind, verdicts in found.items():
        print("", kind, len(verdicts), *np.sum(verdicts, 0), "", sep=" | ")
