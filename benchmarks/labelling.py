"""Labellings and audits, with a simulated user: python -m benchmarks.labelling STUDY VECTORS

`quality` is macro F1 after so many labels. `audits` counts how often the intervals hold, also where
the model is poor. `speed` is a round with 100 classes on 100,000 images, against a search's round.
The file needs `words`.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

import likewise
from benchmarks.million import mixtures
from benchmarks.tools import seconds
from likewise.evaluation.gallery import Gallery

BUDGETS, SEEDS, AUDITS = (0, 50, 200), 3, 200


def task(gallery, rng, classes, present):
    """The rows of some topics, words for the first of those, and each row's right label."""
    topics = rng.permutation(np.unique(gallery.topics))[:present]
    rows = rng.permutation(np.flatnonzero(np.isin(gallery.topics, topics)))
    words = {str(topic): str(gallery.words[topic]) for topic in topics[:classes]}
    return (
        rows,
        words,
        {
            str(r): str(t) if str(t) in words else None
            for r, t in zip(rows, gallery.topics[rows], strict=True)
        },
    )


def teach(job, right):
    job.label({hit.id: right[hit.id] for hit in job.suggest(10)})


def quality(gallery, _):
    tasks = {"8 classes among 16": (8, 16), "10 among all": (10, None), "All": (None, None)}
    for name, sizes in tasks.items():
        scores = defaultdict(list)
        for seed in range(SEEDS):
            rows, words, right = task(gallery, np.random.default_rng(seed), *sizes)
            with gallery.collection(rows) as c:
                job = c.labelling("study", words)
                for given in range(0, max(BUDGETS) + 1, 10):
                    if given in BUDGETS:
                        pairs = [(str(right[hit.id]), str(hit.label)) for hit in job.labels()]
                        scores[given].append(
                            f1_score(*zip(*pairs, strict=True), labels=[*words], average="macro")
                        )
                    teach(job, right)
        print(
            name, *(f"{n} labels: {100 * np.mean(its):.1f}" for n, its in scores.items()), sep="\t"
        )


def audits(gallery, _):
    rng, found = np.random.default_rng(0), defaultdict(list)

    def note(name, span, true):
        found[name].append((span.low <= true <= span.high, span.high - span.low))

    with gallery.collection(np.arange(len(gallery.topics))) as c:
        for number in range(2 * AUDITS):
            # For a poor model, the user also wants a topic that the words do not name.
            topics = rng.permutation(np.unique(gallery.topics))[: 1 + number % 2]
            wanted = {*map(str, np.flatnonzero(np.isin(gallery.topics, topics)))}
            search = c.search(str(gallery.words[topics[0]]), record=False)
            for _ in range(2):
                offered = {hit.id for hit in search.suggest(10)}
                search.mark(offered & wanted, offered - wanted)
            matches, audit = {hit.id for hit in search.matches()}, search.audit(seed=number)
            drawn, model = {hit.id for hit in audit.images}, ("good", "poor")[number % 2]
            audit.mark(drawn & wanted, drawn - wanted)
            if matches:
                note(
                    f"Precision, {model} model",
                    audit.precision,
                    len(matches & wanted) / len(matches),
                )
            note(f"Recall, {model} model", audit.recall, len(matches & wanted) / len(wanted))
    for sizes in ((8, 16), (None, None)):
        rows, words, right = task(gallery, rng, *sizes)
        with gallery.collection(rows) as c:
            job = c.labelling("study", words)
            true = np.mean([hit.label == right[hit.id] for hit in job.labels()])
            for audit in [job.audit(seed=seed) for seed in range(AUDITS)]:
                audit.label({hit.id: right[hit.id] for hit in audit.images})
                note(f"Accuracy of {true:.0%}", audit.accuracy, true)
    for name, its in found.items():
        print(name, "held in {:.1%}, and was {:.1%} wide".format(*np.mean(its, 0)), sep="\t")


def speed(gallery, file):
    vectors, topics, _ = mixtures([file], 100_000)
    words = [*map(str, gallery.words), *(f"a close-up of {one}" for one in gallery.words)][:100]
    with tempfile.TemporaryDirectory() as place, likewise.open(place, "siglip") as c:
        c.add_vectors(range(len(vectors)), vectors)
        job, right = (
            c.labelling("study", dict(zip(map(str, range(100)), words, strict=True))),
            {str(row): str(topic) for row, topic in enumerate(topics)},
        )
        first, rounds = seconds(job.suggest), []
        for phrase in words[:20]:
            hits = (search := c.search(phrase)).hits
            marking = seconds(lambda: (search.mark(hits[:7], hits[7:10]), search.suggest(10)))  # noqa: B023
            rounds.append((seconds(lambda: teach(job, right)), marking))
        ours, theirs = 1000 * np.median(rounds, 0)
        print(f"A round: {ours:.0f} ms. A search's: {theirs:.0f} ms, {ours / theirs:.1f}x")
        print(f"The first suggestions: {first:.1f} s. The counts: {seconds(job.counts):.1f} s")


if __name__ == "__main__":
    file = Path(sys.argv[2])
    {"quality": quality, "audits": audits, "speed": speed}[sys.argv[1]](Gallery.load(file), file)
