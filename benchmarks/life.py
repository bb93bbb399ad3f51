"""A library's whole life at several sizes: what each step costs, and how that grows.

The files are small cuts of a real collection's photos. Encoding them would take hours, and
`encoding` measures that, so each gets a blend of two real photos' vectors and parts instead.
"""

import argparse
import json
import tempfile
import time
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import likewise
from benchmarks.tools import first_search_seconds, in_a_process, peak_megabytes, seconds
from likewise.arrays import unit
from likewise.encoders.base import Regions
from likewise.encoders.neural.named import SigLIP2
from likewise.ranking import parts
from likewise.search import snapshot

PHRASES = "a bicycle", "a dog", "a clock", "an umbrella", "a pizza", "a train", "a cup", "a kite"
SIDE, IN_A_FOLDER, SAMPLED = 96, 500, 500


class Blends(SigLIP2):
    def __init__(self, source):
        super().__init__()
        with likewise.open(source, create=False) as c:
            rows = np.flatnonzero(c._store.rows.visible()[1])
            self.wholes, codes = unit(c._store.vectors.get(rows)), c._store.parts.get(rows)
        self.parts = parts.unpack(codes, self.wholes.shape[1]).reshape(len(rows), parts.PARTS, -1)
        self.boxes = parts.boxes(codes)

    def encode_parts(self, pictures):
        [picture] = pictures
        rng = np.random.default_rng(zlib.crc32(picture.tobytes()))
        first, second = rng.integers(len(self.wholes), size=2)
        regions = Regions(
            self.parts[first] + rng.permutation(self.parts[second]), self.boxes[first]
        )
        return unit(self.wholes[[first]] + self.wholes[second]), [regions]


def make_files(source, folder, count):
    with likewise.open(source, create=False) as c:
        photos = [Image.open(one.paths[0]).convert("RGB").reduce(2) for one in c.sample(1000)]
    rng = np.random.default_rng(0)
    for number in range(count):
        (parent := folder / str(number // IN_A_FOLDER)).mkdir(parents=True, exist_ok=True)
        cuts = []
        for photo in (photos[n] for n in rng.integers(len(photos), size=2)):
            box = (rng.random(4) * 0.3 + (0, 0, 0.7, 0.7)) * np.tile(photo.size, 2)
            cuts.append(photo.resize((SIDE, SIDE), Image.Resampling.NEAREST, tuple(box)))
        Image.blend(*cuts, 0.5).save(parent / f"{number}.jpg")


def index(source, place, photos):
    with likewise.open(place, Blends(source)) as c:
        index = partial(c.index, photos, writing=False)
        figures = {"Index, s": seconds(index), "Rescan, s": seconds(index, 3)}
    print(json.dumps(figures | {"Memory to index, MB": peak_megabytes()}))


def use(place):
    pages, rounds = [], []
    with likewise.open(place) as c:
        for phrase in PHRASES:
            search = c.search(phrase)
            pages.append([hit.id for hit in search.hits])
            for _ in range(3):
                rounds.append(seconds(lambda s=search: (s.mark(s.hits[:5], s.hits[5:10]), s.hits)))
        figures = {
            "A round, ms": 1000 * np.median(rounds),
            "A tag's matches, s": seconds(search.save("tag").matches),
            "Memory to search, MB": peak_megabytes(),
        }
    snapshot.SCORED_WHOLE = snapshot.SCORED_WHOLE_WITH_PARTS = np.inf
    with likewise.open(place) as c:
        exact = [[hit.id for hit in c.search(p, taught=False, record=False).hits] for p in PHRASES]
    figures["Recall of the exact top 20, %"] = 100 * np.mean(list(map(np.isin, exact, pages)))
    print(json.dumps(figures))


def duplicates(place):
    """Its two stages, for a sample of the images: to find candidates, and to compare them."""
    times = []

    def progress(stage, done, total):
        times.append(time.perf_counter())
        if done >= SAMPLED:
            raise KeyboardInterrupt

    with likewise.open(place) as c:
        with suppress(KeyboardInterrupt):
            c.duplicates(progress=progress)
        whole = [seconds(lambda one=one: c.copies(one.id)) for one in c.sample(SAMPLED // 10)]
    figures = {
        "Duplicates, ms to find an image's candidates": 1000 * np.median(np.diff(times)),
        "One image's copies, ms": 1000 * np.median(whole),
    }
    print(json.dumps(figures | {"Memory for duplicates, MB": peak_megabytes()}))


def life(source, folder, count):
    def step(name, *arguments):
        call = f"{name}(*{tuple(map(str, arguments))})"
        return in_a_process("-c", f"from benchmarks.life import {name}; {call}")

    place, photos = folder / "collection", folder / "photos"
    if not photos.exists():
        make_files(source, photos, count)
    figures = step("index", source, place, photos)
    figures["Disk, MB"] = sum(file.stat().st_size for file in place.rglob("*")) / 1e6
    figures["A first search, s"] = first_search_seconds(place)
    return figures | step("use", place) | step("duplicates", place)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", help="Of real photos, with the default encoder.")
    parser.add_argument("--sizes", type=int, nargs="+", default=(10_000, 30_000, 100_000))
    parser.add_argument("--keep", type=Path, help="A folder in which to leave the libraries.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = given.keep or Path(scratch)
        lives = [life(given.collection, root / str(size), size) for size in given.sizes]
    print("Images", *given.sizes, sep="\t")
    for name in lives[0]:
        print(
            name,
            *(f"{one[name]:,.2f} ({one[name] / lives[0][name]:.1f}x)" for one in lives),
            sep="\t",
        )
