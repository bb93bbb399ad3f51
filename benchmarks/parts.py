"""A round on a large collection with parts: its time against none, and its recall against all."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import likewise
from benchmarks.tools import seconds
from likewise.arrays import unit
from likewise.ranking import parts
from likewise.search import snapshot

AT_ONCE = 1000


def fill(source, plain, with_parts, count):
    """The real pictures, and then blends of two, part by part."""
    store, rng = source._store, np.random.default_rng(0)
    rows = np.flatnonzero(store.rows.visible()[1])
    vectors, codes = unit(store.vectors.get(rows)), store.parts.get(rows)
    real = parts.unpack(codes, vectors.shape[1]).reshape(len(rows), parts.PARTS, -1)
    boxes = parts.boxes(codes)
    for start in range(0, count, AT_ONCE):
        ids = np.arange(start, min(start + AT_ONCE, count))
        first, second = np.where(ids < len(rows), ids, rng.integers(len(rows), size=(2, len(ids))))
        for c in (plain, with_parts):
            c.add_vectors(ids.tolist(), unit(vectors[first] + vectors[second]))
        blends = unit(real[first] + real[second][:, rng.permutation(parts.PARTS)])
        blends[ids < len(rows)] = real[ids[ids < len(rows)]]
        records = map(parts.pack, blends, boxes[first])
        with_parts._store.parts.add(dict(zip(ids.tolist(), records, strict=True)), last=True)


def rounds(c, phrases):
    """Each first page, and the median time of a round in which its top five get a yes."""
    pages, times = [], []
    for phrase in phrases:
        search = c.search(phrase, taught=False)
        pages.append([hit.id for hit in search.hits])
        search.mark(search.hits[:1])
        assert search.hits  # this round encodes the words again, to keep them
        for _ in range(2):
            times.append(seconds(lambda s=search: (s.mark(s.hits[:5], s.hits[5:10]), s.hits)))
    return pages, np.median(times)


def main(place, phrases, count, folder):
    with likewise.open(place, create=False) as source:
        encoder = source.status().encoder
        plain, with_parts = (likewise.open(folder / name, encoder) for name in ("plain", "parts"))
        if not len(with_parts):
            fill(source, plain, with_parts, count)
    with plain, with_parts:
        for c in (plain, with_parts):
            print(f"Building: {seconds(lambda c=c: c.search(like=0, record=False)):.0f} s")
        (_, without), (pages, ours) = rounds(plain, phrases), rounds(with_parts, phrases)
    print(f"A round: {1000 * ours:.0f} ms, {ours / without:.1f}x that without parts")
    snapshot.SCORED_WHOLE = snapshot.SCORED_WHOLE_WITH_PARTS = np.inf
    with likewise.open(folder / "parts") as c:
        exact = [[hit.id for hit in c.search(p, taught=False, record=False).hits] for p in phrases]
    print(f"Recall of the exact top 20: {np.mean(list(map(np.isin, exact, pages))):.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", help="Of real photos, with parts.")
    parser.add_argument("phrases", nargs="+")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="A folder in which to leave the collections.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(given.collection, given.phrases, given.rows, given.keep or Path(scratch))
