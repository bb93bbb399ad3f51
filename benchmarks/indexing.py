"""Index 12-megapixel JPEGs, and rescan 100,000 unchanged files: python -m benchmarks.indexing"""

import io
import os
import tempfile
import threading
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
from sklearn.datasets import load_sample_image

import likewise
from benchmarks.tools import seconds
from likewise.common.machine import workers

PHOTOS, FILES = 200, 100_000


def large_photos(folder):
    """A real photo, enlarged, with a sensor's grain."""
    pixels = np.asarray(Image.fromarray(load_sample_image("china.jpg")).resize((4000, 3000)))
    grain = np.random.default_rng(0).integers(0, 9, (3000, 4000, 1), np.uint8)
    Image.fromarray(pixels.clip(0, 247) + grain).save(jpeg := io.BytesIO(), "JPEG", quality=90)
    for number in range(PHOTOS):
        (folder / f"{number}.jpg").write_bytes(jpeg.getvalue() + b"%d" % number)
    print(f"Each photo has {len(jpeg.getvalue()) / 1e6:.1f} MB")


def end_to_end(folder):
    large_photos(folder)
    peak, done, me = [0], threading.Event(), psutil.Process()

    def watch():
        while not done.wait(0.5):
            peak.append(sum(process.memory_info().rss for process in (me, *me.children())))

    with likewise.open(folder / "collection") as c:
        c.encode(list(folder.glob("*.jpg"))[:4])
        small = [[Image.fromarray(load_sample_image("china.jpg")).resize((224, 224))]] * PHOTOS
        with workers() as pool:
            alone = seconds(lambda: list(pool.map(c._encoder().encode_parts, small)))
        threading.Thread(target=watch).start()
        whole = seconds(lambda: c.index(folder, writing=False))
        done.set()
    print(
        f"{PHOTOS / whole:.1f} photos a second, {alone / whole:.0%} of the encoder alone, in "
        f"{max(peak) / 1e6:.0f} MB"
    )


def rescan(folder):
    Image.new("RGB", (8, 8)).save(png := io.BytesIO(), "PNG")
    for number in range(FILES):
        (folder / f"photos/{number // 500}").mkdir(parents=True, exist_ok=True)
        (folder / f"photos/{number // 500}/{number}.png").write_bytes(
            png.getvalue() + b"%d" % number
        )

    def walk():
        for parent, _, names in os.walk(folder / "photos"):
            for name in names:
                os.stat(f"{parent}/{name}")  # noqa: PTH116 - the barest way

    with likewise.open(folder / "collection", "classic") as c:
        # The vectors play no part in a rescan, so the files are entered without being decoded.
        from likewise.indexing.encoding import Encoding
        from likewise.indexing.folders import survey
        from likewise.indexing.run import IndexRun
        from likewise.media.picture import Details

        def engine(sources, _):
            blank = Encoding(np.ones(510, np.float32), Details(8, 8, "none"), {})
            return ((n, blank) for n, _ in enumerate(sources))

        changes = survey(c._store.files, [c.add_folder(folder / "photos")], lambda _: None)
        IndexRun(c._store, engine, c._decoder, lambda *_: None, changes).run()
        ours, bare = seconds(lambda: c.index(writing=False), 5), seconds(walk, 5)
    print(
        f"A rescan: {ours:.2f} s. A bare walk with stat: {bare:.2f} s, {ours / bare:.1f}x its time"
    )


for benchmark in (end_to_end, rescan):
    with tempfile.TemporaryDirectory() as scratch:
        benchmark(Path(scratch))
