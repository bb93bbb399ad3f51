"""`learn` on ever longer logs: python -m benchmarks.scaling VECTORS"""

import io
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

import likewise
from benchmarks.tools import in_a_process, peak_megabytes, seconds, simulated_log
from likewise.evaluation.gallery import Gallery


def fill(place, file, count):
    gallery = Gallery.load(Path(file))
    with likewise.open(place, "external") as c:
        c.add_vectors(range(len(gallery.names)), gallery.vectors())
        log = simulated_log(gallery.vectors(), gallery.topics, count, np.random.default_rng(0))
        c.import_log(io.BytesIO("".join(log).encode()))
    print(json.dumps(None))


def learn(place):
    with likewise.open(place) as c:
        print(json.dumps([seconds(c.learn), peak_megabytes(), c.status().model]))


def measure(file, count):
    with tempfile.TemporaryDirectory() as place:
        for call in (f"fill({place!r}, {file!r}, {count})", f"learn({place!r})"):
            found = in_a_process("-c", f"from benchmarks.scaling import *; {call}")
    return found


if __name__ == "__main__":
    for count in (400, 4000, 40_000):
        time, peak, model = measure(sys.argv[1], count)
        print(f"{count:,} searches: {time:.1f} s, {peak:.0f} MB, model {model}")
