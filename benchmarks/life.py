"""A library's whole life at several sizes: what each step costs, against the release.

The files are small cuts of a real collection's photos. Encoding them would take hours, and
`encoding` measures that, so each gets a blend of two real photos' vectors and parts instead.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import likewise
from benchmarks.tools import first_search_seconds, in_a_process, release
from likewise.common.arrays import unit
from likewise.ranking.images import parts

STEPS = Path(__file__).parent / "peers" / "life_steps.py"
SIDE, IN_A_FOLDER = 96, 500
#: The slow steps run up to so many images, for this Likewise and for the release.
OUR_LIMITS, ITS_LIMITS = {"duplicates": 10_000}, {"duplicates": 2000}


def save_blends(source, file):
    with likewise.open(source, create=False) as c:
        rows = np.flatnonzero(c._store.rows.visible()[1])
        wholes, codes = unit(c._store.vectors.get(rows)), c._store.parts.get(rows)
    unpacked = parts.unpack(codes, wholes.shape[1]).reshape(len(rows), parts.PARTS, -1)
    np.savez(file, wholes, unpacked, parts.boxes(codes))


def make_files(source, folder, count):
    with likewise.open(source, create=False) as c:
        files = [one.paths[0] for one in c.sample(1000) if one.paths[0].suffix.lower() == ".jpg"]
    photos = [Image.open(file).convert("RGB").reduce(2) for file in files]
    rng = np.random.default_rng(0)
    for number in range(count):
        (parent := folder / str(number // IN_A_FOLDER)).mkdir(parents=True, exist_ok=True)
        cuts = []
        for photo in (photos[n] for n in rng.integers(len(photos), size=2)):
            box = (rng.random(4) * 0.3 + (0, 0, 0.7, 0.7)) * np.tile(photo.size, 2)
            cuts.append(photo.resize((SIDE, SIDE), Image.Resampling.NEAREST, tuple(box)))
        Image.blend(*cuts, 0.5).save(parent / f"{number}.jpg")


def life(place, blends, photos, size, source=None):
    """`source` is the folder of the release. A collection that was kept is not indexed again."""
    step, limits = partial(in_a_process, STEPS, source=source), ITS_LIMITS if source else OUR_LIMITS
    figures = {} if place.exists() else step("index", place, blends, photos)
    figures["Disk, MB"] = sum(file.stat().st_size for file in place.rglob("*")) / 1e6
    figures["A first search, s"] = first_search_seconds(place, source)
    for name in ("search", "recall", "duplicates"):
        figures |= step(name, place) if size <= limits.get(name, size) else {}
    return figures


def main(collection, sizes, root, released):
    save_blends(collection, blends := root / "blends.npz")
    for size in sizes:
        if not (photos := root / f"photos-{size}").exists():
            make_files(collection, photos, size)
        ours = life(root / f"ours-{size}", blends, photos, size)
        theirs = life(root / f"release-{size}", blends, photos, size, released)
        print(f"{size:,} images", "Likewise", "The release", "Ratio", sep="\t")
        for name, value in ours.items():
            old = [f"{theirs[name]:,.2f}", f"{theirs[name] / value:.1f}x"] if name in theirs else []
            print(name, f"{value:,.2f}", *old, sep="\t", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", help="Of real photos, with the default encoder.")
    parser.add_argument("--sizes", type=int, nargs="+", default=(1_000, 10_000, 100_000))
    parser.add_argument("--keep", type=Path, help="A folder in which to keep the libraries.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, release() as released:
        (root := given.keep or Path(scratch)).mkdir(exist_ok=True)
        main(given.collection, given.sizes, root, released)
