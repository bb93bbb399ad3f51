"""A first page with a long log and many tags, against none: python -m benchmarks.memory VECTORS

The file needs `words`. Half the logged searches are by words, and half by example.
"""

import io
import json
import sys
from pathlib import Path

import numpy as np

from benchmarks.tools import seconds, simulated_log
from likewise.evaluation.gallery import Gallery

SEARCHES, TAGS, QUERIES = 40_000, 500, 40


def log(gallery, rng):
    for number, line in enumerate(
        simulated_log(gallery.vectors(), gallery.topics, SEARCHES, rng, 2)
    ):
        search = json.loads(line)
        if number % 2:
            search |= {"text": gallery.words[gallery.topics[search["like"][0]]], "like": []}
        yield json.dumps(search).encode() + b"\n"


if __name__ == "__main__":
    gallery, rng = Gallery.load(Path(sys.argv[1])), np.random.default_rng(0)
    rows, is_logged = np.arange(len(gallery.topics)), gallery.topics % 2 == 0
    queries = {
        "Words that the log lacks": [{"text": text} for text in gallery.words[1::2]],
        "An example that it lacks": [
            {"like": row} for row in rng.choice(rows[~is_logged], QUERIES)
        ],
        "Words that it has": [{"text": text} for text in gallery.words[::2]],
        "An example that it has": [{"like": row} for row in rng.choice(rows[is_logged], QUERIES)],
        "A tag's name": [{"text": f"lot {number}"} for number in range(QUERIES)],
    }
    with gallery.collection(rows) as empty, gallery.collection(rows) as full:
        full.import_log(io.BytesIO(b"".join(log(gallery, rng))))
        for number in range(TAGS):
            full.resume(str(number)).save(f"lot {number}")
        for name, asked in queries.items():
            times = [
                [seconds(lambda: c.search(**query, user="new")) for c in (empty, full)]  # noqa: B023
                for query in asked[:QUERIES]
            ]
            none, long = 1000 * np.median(times, 0)
            print(f"{name}: {long:.0f} ms against {none:.0f} ms, {long / none:.2f} times")
