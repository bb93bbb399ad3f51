"""Data with a known answer, and ways to drive the product."""

import io
import json
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from likewise.encoders.base import Encoder, Regions
from likewise.evaluation.drawing import COLOURS, SHAPES, Design, draw

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"


def clusters(topics=8, each=40, width=32, noise=0.7, seed=0):
    """Vectors, and the topic of each. Row n is of topic n % topics."""
    rng = np.random.default_rng(seed)
    topic = np.arange(topics * each) % topics
    vectors = rng.normal(size=(topics, width))[topic] + noise * rng.normal(size=(len(topic), width))
    return vectors.astype(np.float32), topic


def picture(number=0):
    """A different drawing for each number. Its colour is number % 3: red, green or blue."""
    design = Design("plain", list(COLOURS)[number % 3], list(SHAPES)[number // 3 % len(SHAPES)])
    return draw(design, np.random.default_rng(number))


def save_photos(folder, numbers):
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        (folder / f"{number}.png").write_bytes(_png(number))
    return folder


@cache
def _png(number):
    return encoded(picture(number))


def encoded(image, format="PNG", **options):
    image.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def difference(first, second):
    """The mean gap between two pictures' pixels, out of 255."""
    first, second = (np.asarray(one.resize((48, 32), Image.BOX), float) for one in (first, second))
    return np.abs(first - second).mean()


def ids(hits):
    return [hit.id for hit in hits]


def as_file(lines):
    return io.BytesIO("".join(json.dumps(line) + "\n" for line in lines).encode())


def exported(collection):
    collection.export_log(buffer := io.BytesIO())
    return [json.loads(line) for line in buffer.getvalue().splitlines()]


def log_of(wish, count, seed=0, mistakes=0.05, user="ana", rows=None):
    """Simulated searches, each for the images that share its example's value in `wish`."""
    rng, rows = np.random.default_rng(seed), np.arange(len(wish)) if rows is None else rows
    for number in range(count):
        example, *seen = rng.permutation(rows)[:40]
        liked = [row for row in seen if (wish[row] == wish[example]) ^ (rng.random() < mistakes)]
        names = {"like": [example], "yes": liked, "no": [row for row in seen if row not in liked]}
        line = {key: list(map(str, value)) for key, value in names.items()}
        yield {"id": f"{user}-{seed}-{number}", "user": user, **line}


def precision(collection, wish, queries, k=60, **options):
    searches = {q: collection.search(like=q, k=k, record=False, **options) for q in queries}
    return np.mean([wish[int(hit.id)] == wish[q] for q in queries for hit in searches[q].hits])


def command(*arguments, **options):
    """Run the real command in a process of its own."""
    words = [sys.executable, "-m", "likewise", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, timeout=600, **options)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Tiles(Encoder):
    """An encoder with parts that needs no download: colours, of a picture and of its 16 tiles."""

    name, has_parts, side = "Tiles", True, 64
    BOXES = np.array([(x, y, x + 1, y + 1) for y in range(4) for x in range(4)]) / 4
    _CODEBOOK = np.random.default_rng(0).normal(size=(64, 96)).astype(np.float32)

    def encode_images(self, pictures):
        return self.encode_parts(pictures)[0]

    def encode_parts(self, pictures):
        colours = [np.asarray(one.resize((4, 4), Image.NEAREST)) // 64 for one in pictures]
        tiles = self._CODEBOOK[np.reshape(colours, (-1, 16, 3)) @ (16, 4, 1)]
        # As in a real encoder, the middle of a picture fills its vector.
        middles = tiles[:, [5, 6, 9, 10]].sum(1)
        return middles, [Regions(one, self.BOXES) for one in tiles]


def tiled(seed, **corners):
    """Sixteen tiles with little red in them, but for those that are named: `first`, `last`."""
    tiles = (
        np.random.default_rng(seed).integers((128, 256, 256), size=(16, 3), dtype=int).astype("u1")
    )
    for name, colour in corners.items():
        tiles[{"first": 0, "last": 15}[name]] = colour
    return Image.fromarray(tiles.reshape(4, 4, 3)).resize((64, 64), Image.NEAREST)


def exif(tags):
    """An EXIF block, with each tag where it belongs."""
    block = Image.Exif()
    for tag, value in tags.items():
        (block.get_ifd(0x8769) if 0x9000 <= tag < 0x9C00 else block)[tag] = value
    return block.tobytes()


def xmp(caption="", keywords=(), rating=""):
    items = "".join(f"<rdf:li>{keyword}</rdf:li>" for keyword in keywords)
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
      <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
            xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="{rating}">
          <dc:description><rdf:Alt><rdf:li>{caption}</rdf:li></rdf:Alt></dc:description>
          <dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject>
        </rdf:Description>
      </rdf:RDF>
    </x:xmpmeta>""".encode()


def film(path, scenes, seconds=2, rate=5, codec=None, format=None, tags=(), **settings):
    """A small video that shows each scene for some seconds."""
    import av

    options = (
        {"movflags": "use_metadata_tags"}
        if tags and path.suffix.lower() in (".mov", ".mp4")
        else {}
    )
    with av.open(str(path), "w", format, options) as container:
        container.metadata.update(tags)
        codec = codec or ("libvpx" if path.suffix == ".webm" else "mpeg4")
        quiet = {"x265-params": "log-level=none"} if codec == "libx265" else {}
        stream = container.add_stream(codec, rate, quiet)
        settings |= {"width": 64, "height": 64, "bit_rate": 10**6}
        settings["pix_fmt"] = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for name, value in settings.items():
            setattr(stream.codec_context, name, value)
        for scene in scenes:
            for _ in range(seconds * rate):
                container.mux(stream.encode(av.VideoFrame.from_image(scene)))
        container.mux(stream.encode())
    return path


def dng(path, image, when, *, linear=False, **options):
    """A camera RAW file of a picture: a Bayer mosaic, or all three colours of each pixel."""
    import tifffile

    light = ((np.asarray(image) / 255) ** 2.2 * 65535).astype(np.uint16)
    mosaic = light[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    tags = [(0x9003, "s", 0, when), (50706, "B", 4, (1, 7, 0, 0)), (271, "s", 0, "Acme")]
    tags += [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))] * (not linear)
    layout = {"photometric": 34892, "planarconfig": "contig"} if linear else {"photometric": "cfa"}
    tifffile.imwrite(path, light if linear else mosaic, extratags=tags, **layout, **options)
    return path


def sign(text, ground=None):
    image = (ground or Image.new("RGB", (1, 1), "white")).resize((480, 320))
    ImageDraw.Draw(image).rectangle((20, 230, 460, 300), "white")
    ImageDraw.Draw(image).text((40, 245), text, "black", ImageFont.load_default(36))
    return image
