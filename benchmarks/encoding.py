"""The default encoder against its peers: python -m benchmarks.encoding PHOTOS PEER_PYTHON"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import likewise
from benchmarks.tools import first_search_seconds, in_a_process, seconds
from likewise.common.machine import cores
from likewise.evaluation.results import measure

TOPICS, EACH, TIMED = 25, 16, 64
GIGA_OPERATIONS = 33.7  # in the dense layers, for one picture
PEER = Path(__file__).with_name("peers") / "torch_peer.py"
OURS = PEER.with_name("likewise_peer.py")


def mean_average_precision(vectors):
    topics = np.arange(len(vectors)) // EACH
    rankings = np.argsort(-vectors @ vectors.T)[:, 1:]
    return np.mean(
        [
            measure("AP@1000", topics[r] == t, EACH - 1)
            for r, t in zip(rankings, topics, strict=True)
        ]
    )


def our_rates(paths):
    """They take turns, so that a busy minute does not fall on one of them."""
    ours = {"The default": likewise.encoders.DEFAULT, "siglip2-fast": "siglip2-fast"}
    turns = [[in_a_process(OURS, name, *paths) for name in ours.values()] for _ in range(3)]
    return dict(zip(ours, np.max(turns, 0), strict=True))


folders = sorted(folder for folder in Path(sys.argv[1]).iterdir() if folder.is_dir())[::3][:TOPICS]
paths = [path for folder in folders for path in sorted(folder.iterdir())[:EACH]]
checkpoint = likewise.encoders.create(likewise.encoders.DEFAULT).checkpoint
source = checkpoint.repository, checkpoint.revision
with tempfile.TemporaryDirectory() as place:
    with likewise.open(place, precision="float32") as c:
        exact = c.encode(paths)
    with likewise.open(place) as c:
        c.add_vectors(range(len(paths)), quick := c.encode(paths))
    rates = our_rates(paths[:TIMED])
    ours = rates.pop("The default")
    rates |= in_a_process(PEER, "images", *source, *paths[:TIMED], python=sys.argv[2])
    for name, theirs in rates.items():
        print(f"{ours:.1f} pictures a second. {name}: {theirs:.1f}, {ours / theirs:.2f}x")
    print(
        f"That is {ours * GIGA_OPERATIONS / cores():.0f} billion operations a second on each core"
    )
    print(
        f"mAP: int8 {mean_average_precision(quick):.1f}, float32 "
        f"{mean_average_precision(exact):.1f}"
    )
    print(f"Cosine between the two: mean {(quick * exact).sum(1).mean():.4f}")
    mine = first_search_seconds(place)
    theirs = seconds(lambda: in_a_process(PEER, "words", *source, python=sys.argv[2]), 3)
    print(
        f"A first search by words: {mine:.2f} s. transformers, for the words alone: {theirs:.2f} "
        f"s, {theirs / mine:.1f}x"
    )
