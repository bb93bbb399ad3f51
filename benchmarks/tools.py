"""What the benchmarks share."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from likewise.arrays import top, unit


def seconds(work, repeats=1):
    """The median time of some work."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def peak_megabytes():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1000


def in_a_process(*arguments, python=sys.executable):
    """Run Python afresh, and read the JSON on its last line of output."""
    output = subprocess.check_output([python, *map(str, arguments)])
    return json.loads(output.splitlines()[-1])


def simulated_log(vectors, topics, count, rng, every=1):
    """Lines of a log in which each search marks 24 of its 40 nearest images, a tenth wrongly."""
    vectors, searched = unit(vectors), np.flatnonzero(topics[: len(vectors)] % every == 0)
    for number in range(count):
        example = rng.choice(searched)
        seen = rng.permutation(top(vectors @ vectors[example], 41)[1:])[:24]
        liked = (topics[seen] == topics[example]) ^ (rng.random(24) < 0.1)
        line = {"id": number, "user": f"simulated-{number % 10}", "like": [int(example)]}
        yield json.dumps(line | {"yes": seen[liked].tolist(), "no": seen[~liked].tolist()}) + "\n"
