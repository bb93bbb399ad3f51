"""Labellings and audits, with a simulated user: python -m benchmarks.labelling STUDY VECTORS

`quality` is macro F1 after so many labels, beside a logistic regression's. `audits` counts how
often the intervals hold, also where the model is poor. `speed` is a round with 100 classes on
100,000 images, against a search's round. The file needs `words`.
"""

import sys
import tempfile
import warnings
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

import likewise
from benchmarks.million import mixtures
from benchmarks.tools import seconds
from likewise.common.arrays import unit
from likewise.encoders import create
from likewise.evaluation.gallery import Gallery

BUDGETS, SEEDS, AUDITS = (0, 20, 50, 100, 200), 2, 200
#: A task has at most so many images of each topic. This is the label of those in no class.
EACH, NONE = 60, "none"


def task(gallery, rng, topics, classes, joined=1):
    """Some topics' rows, words for the first few, and each row's class of `joined` topics."""
    each = [rng.permutation(np.flatnonzero(gallery.topics == topic))[:EACH] for topic in topics]
    right = {
        str(row): str(n // joined) if n // joined < classes else None
        for n, rows in enumerate(each)
        for row in rows
    }
    words = {str(n): str(gallery.words[topics[n * joined]]) for n in range(classes)}
    return rng.permutation(np.concatenate(each)), words, right


def tasks(gallery, rng):
    """Each one's name, rows, starts, right labels, and share of slips."""
    vectors, topics = unit(gallery.vectors()), rng.permutation(np.unique(gallery.topics))
    centres = np.array([vectors[gallery.topics == topic].mean(0) for topic in range(len(topics))])
    cousins = rng.permutation(np.argsort(-unit(centres) @ centres[topics[0]])[:21])
    rows, words, right = task(gallery, rng, cousins, 21)
    yield "21 cousins", rows, words, right, 0
    yield "With slips", rows, words, right, 0.05
    yield "Faint words", rows, {c: f"a satellite map of {words[c]}" for c in words}, right, 0
    yield "One example", rows, {right[str(row)]: [str(row)] for row in rows}, right, 0
    yield "Every topic", *task(gallery, rng, topics, len(topics)), 0
    yield "8 among 16", *task(gallery, rng, topics[:16], 8), 0
    yield "10 among all", *task(gallery, rng, topics, 10), 0
    yield "Three topics each", *task(gallery, rng, topics[:21], 7, joined=3), 0
    # These classes follow the directions in which each topic varies, so clusters tell nothing.
    rows = task(gallery, rng, cousins[:8], 0)[0]
    within = np.linalg.svd(vectors[rows] - centres[gallery.topics[rows]], full_matrices=False)[0]
    right = dict(zip(map(str, rows), map(str, within[:, :3].argmax(1)), strict=True))
    yield "Across topics", rows, {right[str(row)]: [str(row)] for row in rows}, right, 0


def teach(job, right):
    job.label({hit.id: right[hit.id] for hit in job.suggest(10)})


def by_likewise(gallery, encoder, rows, starts, said):
    """At each budget, every image's label, its chance, and whether it is a guess."""
    with tempfile.TemporaryDirectory() as place, likewise.open(place, encoder) as c:
        c.add_vectors(rows, gallery.vectors()[rows])
        job = c.labelling("study", starts)
        for given in range(0, max(BUDGETS) + 1, 10):
            if given in BUDGETS:
                yield {h.id: (h.label or NONE, h.relevance, not h.marked) for h in job.labels()}
            teach(job, said)


def by_regression(gallery, encoder, rows, starts, said):
    """The usual recipe: a logistic regression on the words' three best images and the labels.

    The images with the smallest margins are labelled next.
    """
    vectors, ids, known, seeded = unit(gallery.vectors()[rows]), list(map(str, rows)), {}, {}
    for name, start in starts.items():
        if isinstance(start, str):
            seeded |= dict.fromkeys(
                np.argsort(-vectors @ encoder.encode_text([start])[0])[:3], name
            )
        else:
            known[ids.index(start[0])] = name
    vectors -= vectors.mean(0)
    for given in range(0, max(BUDGETS) + 1, 10):
        taught = seeded | known
        # The solution lies in the span of the taught images, which is quicker to search.
        x = vectors @ np.linalg.qr(vectors[[*taught]].T)[0]
        model = LogisticRegression(C=100, max_iter=300).fit(x[[*taught]], [*taught.values()])
        chances = model.predict_proba(x)
        if given in BUDGETS:
            labels, sure = model.classes_[chances.argmax(1)], chances.max(1)
            yield {i: (known.get(n, labels[n]), sure[n], n not in known) for n, i in enumerate(ids)}
        order = np.argsort(np.diff(np.sort(chances)[:, -2:]).ravel())
        known |= {n: said[ids[n]] or NONE for n in order[~np.isin(order, [*known])][:10]}


def quality(gallery, _):
    warnings.filterwarnings("ignore", "The number of unique classes")
    encoder, scores = create(gallery.default), defaultdict(list)
    encoded = cache(lambda text, encode=encoder.encode_text: encode([text])[0])
    encoder.encode_text = lambda texts: np.array([*map(encoded, texts)])
    for rng in map(np.random.default_rng, range(SEEDS)):
        for name, rows, starts, right, slips in tasks(gallery, rng):
            slipped = [id_ for id_ in right if rng.random() < slips]
            said = right | {i: str(rng.choice(sorted({*starts} - {right[i]}))) for i in slipped}
            truth = np.array([label or NONE for label in right.values()])
            for method in (by_likewise, by_regression):
                for found in method(gallery, encoder, rows, starts, said):
                    labels, sure, is_guess = map(np.array, zip(*map(found.get, right), strict=True))
                    f1 = f1_score(truth, labels, labels=[*starts], average="macro")
                    brier = np.square(sure - (labels == truth))[is_guess].mean()
                    scores[name, method.__name__].append((f1, brier))
    print("Task", "Method", *BUDGETS, "Brier", sep="\t")
    for names, its in scores.items():
        f1, brier = 100 * np.reshape(its, (SEEDS, -1, 2)).mean(0).T
        print(*names, *f1.round(1), brier.mean().round(1), sep="\t")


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
    topics = rng.permutation(np.unique(gallery.topics))
    for present, classes in ((16, 8), (len(topics), len(topics))):
        rows, words, right = task(gallery, rng, topics[:present], classes)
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
