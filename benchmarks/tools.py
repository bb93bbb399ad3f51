"""What the benchmarks share."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from likewise.common.arrays import top, unit

#: Release 0.3.0, which `life` compares with.
RELEASE = "71cd513"

# pip compiles the peers' modules as it installs them. Ours are compiled on first use, and kept.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def seconds(work, repeats=1):
    """The median time of some work."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def first_search_seconds(place, source=None):
    """The time of a search by words, from the start of its process."""
    search = [sys.executable, "-m", "likewise", "-c", place, "search", "a horse"]
    run = partial(subprocess.run, search, check=True, capture_output=True, env=_variables(source))
    return seconds(run, 5)


def _variables(source):
    return os.environ | ({"PYTHONPATH": str(source)} if source else {})


def peak_megabytes():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1000


def in_a_process(*arguments, python=sys.executable, source=None):
    """Run Python afresh, perhaps on other source, and read the JSON on its last line of output."""
    output = subprocess.check_output([python, *map(str, arguments)], env=_variables(source))
    return json.loads(output.splitlines()[-1])


@contextmanager
def release():
    """The folder of its source, from git."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "release.zip")
        subprocess.run(["git", "archive", "--output", archive, RELEASE, "src"], check=True)
        shutil.unpack_archive(archive, folder)
        yield Path(folder, "src")


def simulated_log(vectors, topics, count, rng, every=1):
    """Lines of a log in which each search marks 24 of its 40 nearest images, a tenth wrongly."""
    vectors, searched = unit(vectors), np.flatnonzero(topics[: len(vectors)] % every == 0)
    for number in range(count):
        example = rng.choice(searched)
        seen = rng.permutation(top(vectors @ vectors[example], 41)[1:])[:24]
        liked = (topics[seen] == topics[example]) ^ (rng.random(24) < 0.1)
        line = {"id": number, "user": f"simulated-{number % 10}", "like": [int(example)]}
        yield json.dumps(line | {"yes": seen[liked].tolist(), "no": seen[~liked].tolist()}) + "\n"
