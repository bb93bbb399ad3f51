"""A round of marks on a large collection with a learned model, against scans and LanceDB."""

import argparse
import io
import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import likewise
from benchmarks.tools import in_a_process, peak_megabytes, seconds, simulated_log
from likewise.common.arrays import top, unit
from likewise.retrieval import snapshot

QUERIES, ROUNDS = 30, 3
LANCE = Path(__file__).parent / "peers" / "lance_peer.py"


def mixtures(files, count):
    """The real vectors, then blends of two from one topic and a little of any third."""
    from likewise.evaluation.gallery import Gallery

    rng, galleries = np.random.default_rng(0), [Gallery.load(file) for file in files]
    real = unit(np.vstack([gallery.vectors() for gallery in galleries]))
    topics = np.concatenate([1000 * n + gallery.topics for n, gallery in enumerate(galleries)])
    order = np.argsort(topics)
    first = np.r_[: len(real), rng.integers(len(real), size=count - len(real))]
    low, high = (np.searchsorted(topics[order], topics[first], side) for side in ("left", "right"))
    parents = np.column_stack([first, order[rng.integers(low, high)], rng.permutation(first)])
    shares = rng.dirichlet((4, 3, 2), count).astype(np.float32)
    shares[: len(real)] = 1, 0, 0
    vectors = np.empty((count, real.shape[1]), np.float32)
    for part in np.array_split(np.arange(count), 100):
        vectors[part] = unit(np.einsum("ij,ijk->ik", shares[part], real[parents[part]]))
    return vectors, topics[first], len(real)


def use(place, folder):
    """In a fresh process: search and mark, and report the pages, the times and the memory."""
    topics, pages, firsts, times = np.load(Path(folder, "topics.npy")), [], [], []
    with likewise.open(place) as c:
        opening = seconds(lambda: c.search(like=0, record=False))
        rng = np.random.default_rng(c.status().searches)  # a kept collection recalls earlier runs
        for example in rng.integers(len(topics), size=QUERIES).tolist():
            firsts.append(seconds(lambda example=example: c.search(like=example)))
            search = c.resume(c.searches(1)[0].id)
            for _ in range(ROUNDS):
                yes = [h.id for h in search.hits[:10] if topics[int(h.id)] == topics[example]]
                no = [hit.id for hit in search.hits[:10] if hit.id not in yes]
                times.append(seconds(lambda s=search, yes=yes, no=no: (s.mark(yes, no), s.hits)))
                pages.append(
                    [example, search.entry.yes, search.entry.no, [h.id for h in search.hits]]
                )
    figures = {"open": opening, "first": np.median(firsts), "round": np.median(times)}
    print(json.dumps(figures | {"pages": pages, "megabytes": peak_megabytes()}))


def recall(place, pages):
    snapshot.SCORED_WHOLE, shares = np.inf, []
    with likewise.open(place) as c:
        for example, yes, no, found in pages[::2]:  # each takes seconds
            (exact := c.search(like=example, k=0, record=False, taught=False)).mark(yes, no)
            shares.append(np.isin([h.id for h in exact.with_options(k=20).hits], found).mean())
    return np.mean(shares)


def exact_scans(vectors):
    import faiss

    scans = {
        "NumPy": lambda: top(vectors @ vectors[7], 20),
        "Faiss flat": lambda: faiss.knn(vectors[7:8], vectors, 20, faiss.METRIC_INNER_PRODUCT),
    }
    return {name: seconds(scan, 9) for name, scan in scans.items()}


def main(files, count, place, folder, lance):
    vectors, topics, real = mixtures(files, count)
    np.save(Path(folder, "topics.npy"), topics)
    with likewise.open(place, "external") as c:
        if not len(c):
            adding = seconds(partial(c.add_vectors, range(count), vectors))
            print(f"Adding the vectors, and building the index: {adding:.0f} s")
            log = simulated_log(vectors[:real], topics, 400, np.random.default_rng(0), every=4)
            c.import_log(io.BytesIO("".join(log).encode()))
            print(c.learn())
    scans, size = exact_scans(vectors), vectors.nbytes / 1e6
    if lance:
        np.save(Path(folder, "vectors.npy"), vectors)
    del vectors
    ours = in_a_process("-c", f"from benchmarks.million import use; use({place!r}, {folder!r})")
    print(
        f"Opening and a first search: {ours['open']:.2f} s. A new search: "
        f"{1000 * ours['first']:.0f} ms, {ours['first'] / ours['round']:.1f}x a round"
    )
    for name, time in scans.items():
        print(
            f"A round: {1000 * ours['round']:.1f} ms. {name}: {1000 * time:.0f} ms, "
            f"{time / ours['round']:.1f}x"
        )
    print(f"Peak memory: {ours['megabytes']:.0f} MB, {ours['megabytes'] / size:.2f} of the vectors")
    print(f"Recall of the exact top 20: {(share := recall(place, ours['pages'])):.1%}")
    if lance:
        its = in_a_process(LANCE, folder, share, python=lance)
        print(
            f"LanceDB, for one vector: {1000 * its['time']:.1f} ms, at {its['recall']:.1%}. "
            f"A round takes {ours['round'] / its['time']:.1f}x that"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--place", help="Where to keep the collection: a folder or a URL.")
    parser.add_argument("--lance", metavar="PYTHON", help="A Python that has LanceDB.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(given.vectors, given.rows, given.place or scratch, scratch, given.lance)
