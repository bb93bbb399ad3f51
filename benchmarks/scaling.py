"""How `learn` grows with the log: python -m benchmarks.scaling VECTORS"""

import io
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

import likewise
from benchmarks.tools import in_a_process, peak_megabytes, seconds, simulated_log
from likewise.evaluation.gallery import Gallery


def learn(place):
    with likewise.open(place) as c:
        print(json.dumps([seconds(c.learn), peak_megabytes(), c.status().model]))


if __name__ == "__main__":
    gallery, before = Gallery.load(Path(sys.argv[1])), None
    for count in (400, 4000, 40_000):
        with tempfile.TemporaryDirectory() as place, likewise.open(place, "external") as c:
            c.add_vectors(range(len(gallery.names)), gallery.vectors())
            log = simulated_log(gallery.vectors(), gallery.topics, count, np.random.default_rng(0))
            c.import_log(io.BytesIO("".join(log).encode()))
            time, peak, model = in_a_process(
                "-c", f"from benchmarks.scaling import learn; learn({place!r})"
            )
        ratio = f", {time / before:.1f}x the one before" if before else ""
        print(f"{count:,} searches: {time:.1f} s{ratio}, {peak:.0f} MB, model {model}")
        before = time
