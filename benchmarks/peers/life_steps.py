"""The steps of `benchmarks.life`, for whichever Likewise is on the path. Each prints JSON."""

import inspect
import json
import sys
import time
import zlib
from pathlib import Path

import numpy as np

import likewise
from likewise.encoders.base import Regions
from likewise.encoders.neural.named import SigLIP2

try:
    from likewise.retrieval import snapshot
except ImportError:  # the release has it elsewhere
    from likewise.search import snapshot

PHRASES = "a bicycle", "a dog", "a clock", "an umbrella", "a pizza", "a train", "a cup", "a kite"


class Blends(SigLIP2):
    def __init__(self, file):
        super().__init__()
        self.wholes, self.parts, self.boxes = np.load(file).values()

    def encode_parts(self, pictures):
        [picture] = pictures
        rng = np.random.default_rng(zlib.crc32(picture.tobytes()))
        first, second = rng.integers(len(self.wholes), size=2)
        parts = self.parts[first] + rng.permutation(self.parts[second])
        whole = self.wholes[[first]] + self.wholes[second]
        return whole / np.linalg.norm(whole), [Regions(parts, self.boxes[first])]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def megabytes():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1000


def index(place, blends, photos):
    with likewise.open(place, Blends(blends)) as c:
        # Reading the words in pictures is a second encoder, which `reading` measures.
        unread = {"writing": False} if "writing" in inspect.signature(c.index).parameters else {}
        first, again = (seconds(lambda: c.index(photos, **unread)) for _ in range(2))
        figures = {"Indexing, ms an image": 1000 * first / len(c), "A rescan, s": again}
    return figures | {"Memory to index, MB": megabytes()}


def search(place):
    pages, rounds, counts = [], [], []
    with likewise.open(place) as c:
        for phrase in PHRASES:
            found = c.search(phrase, taught=False)
            for _ in range(3):
                hits = found.hits
                rounds.append(seconds(lambda: (found.mark(hits[:5], hits[5:10]), found.hits)))  # noqa: B023
                counts.append(seconds(lambda: found.remaining))  # noqa: B023
                pages.append((phrase, found.entry.yes, found.entry.no, [h.id for h in found.hits]))
        memory, tag = megabytes(), found.save("kites", replace=True)
    Path(place, "pages.json").write_text(json.dumps(pages))
    with likewise.open(place) as c:
        c.search("a boat", record=False)
        figures = {
            "A round of ten marks, ms": 1000 * np.median(rounds),
            "Its count, ms": 1000 * np.median(counts),
            "All of a tag's matches, s": seconds(c.tags[tag.name].matches),
        }
        plain, within = (
            np.median([seconds(lambda: c.search(p, record=False, **given)) for p in PHRASES])  # noqa: B023
            for given in ({}, {"tag": tag.name})
        )
    figures |= {"A plain search, ms": 1000 * plain, "One filtered by a tag, ms": 1000 * within}
    return figures | {"Memory to search, MB": memory}


def recall(place):
    """Of each round's hits, against the same marks with every image scored."""
    snapshot.SCORED_WHOLE = snapshot.SCORED_WHOLE_WITH_PARTS = np.inf
    shares, times = [], []
    with likewise.open(place) as c:
        for phrase, yes, no, page in json.loads(Path(place, "pages.json").read_text()):
            (exact := c.search(phrase, k=0, taught=False, record=False)).mark(yes, no)
            exact = exact.with_options(k=20)
            times.append(seconds(lambda: exact.hits))  # noqa: B023
            shares.append(np.isin([hit.id for hit in exact.hits], page).mean())
    return {
        "Recall of the exact top 20, %": 100 * np.mean(shares),
        "A round that scores every image, ms": 1000 * np.median(times),
    }


def duplicates(place):
    with likewise.open(place) as c:
        first, again = seconds(c.duplicates), seconds(c.duplicates)
        figures = {"Duplicates, ms an image": 1000 * first / len(c), "Duplicates again, s": again}
    return figures | {"Memory for duplicates, MB": megabytes()}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
