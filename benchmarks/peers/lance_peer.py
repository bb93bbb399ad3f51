"""LanceDB's quickest search for one vector that finds a given share of the exact top 20.

It gets a folder with vectors.npy, keeps its table there, and prints JSON. It is embedded, and
sends nothing anywhere.
"""

import itertools
import json
import sys
import time
from pathlib import Path

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.index import IvfSq

QUERIES, K, AT_ONCE = 30, 20, 50_000
#: How many of its lists it scans, and how many times K rows it then scores exactly.
LISTS, REFINED = (4, 8, 16, 32, 64, 128), (1, 2, 4)


def batches(vectors):
    for start in range(0, len(vectors), AT_ONCE):
        some = vectors[start : start + AT_ONCE]
        column = pa.FixedSizeListArray.from_arrays(some.ravel(), some.shape[1])
        yield pa.record_batch({"row": np.arange(start, start + len(some)), "vector": column})


def table_of(folder, vectors):
    database = lancedb.connect(Path(folder, "lance"))
    if Path(folder, "lance", "images.lance").exists():
        return database.open_table("images")
    table = database.create_table("images", batches(vectors), schema=next(batches(vectors)).schema)
    # The vectors have length one, so its Euclidean distance gives the order of the cosine.
    table.create_index(
        "vector", config=IvfSq(num_partitions=1024, sample_rate=40, max_iterations=6)
    )
    return table


def measured(table, queries, exact, lists, refined):
    times, shares = [], []
    for query, best in zip(queries, exact, strict=True):
        start = time.perf_counter()
        search = table.search(query).select(["row", "_distance"]).limit(K).nprobes(lists)
        found = (search.refine_factor(refined) if refined > 1 else search).to_arrow()
        times.append(time.perf_counter() - start)
        shares.append(np.isin(best, found["row"].to_numpy()).mean())
    return {"time": np.median(times), "recall": np.mean(shares), "settings": (lists, refined)}


def main(folder, recall):
    vectors = np.load(Path(folder, "vectors.npy"), "r")
    table = table_of(folder, vectors)
    queries = vectors[np.random.default_rng(0).integers(len(vectors), size=QUERIES)]
    exact = [np.argpartition(-scores, K)[:K] for scores in queries @ vectors.T]
    measured(table, queries, exact, max(LISTS), max(REFINED))  # to fill its caches
    tried = [measured(table, queries, exact, *one) for one in itertools.product(LISTS, REFINED)]
    enough = min(float(recall), max(one["recall"] for one in tried))
    print(
        json.dumps(
            min((one for one in tried if one["recall"] >= enough), key=lambda one: one["time"])
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
