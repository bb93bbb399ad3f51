"""Ranking quality with simulated users: python -m benchmarks.learning STUDY VECTORS...

A study is trials, parts, eight or suggestions. Every figure is the mean over the files.
"""

import sys
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from likewise.evaluation.experiment import Experiment
from likewise.evaluation.gallery import Gallery, rows_of
from likewise.evaluation.results import DEFAULT, measure
from likewise.evaluation.team import Habits, mark_page, simulate, with_habits
from likewise.learning.recipes import Recipe

TEAM = Habits(searches=200)


def regrouped(gallery, topics=None, join=1):
    """Some of the topics, joined at random in groups."""
    topic = np.random.default_rng(0).permutation(gallery.topics.max() + 1)[gallery.topics]
    rows = np.flatnonzero(topic < (topics or np.inf))
    return Gallery(
        [f"{topic[row] // join}/{row}" for row in rows],
        features={"external": gallery.vectors()[rows]},
    )


def trials(gallery, file):
    """AP gained over no log, on topics that were searched and on the others."""
    cases = {
        "Ten topics": (regrouped(gallery, 10), TEAM),
        "Topics joined in pairs": (regrouped(gallery, 40, 2), TEAM),
        "Few marks": (regrouped(gallery, 40), replace(TEAM, diligence=0.15)),
        "Only yes": (regrouped(gallery, 40), replace(TEAM, says_no=False)),
        "One page": (regrouped(gallery, 40), replace(TEAM, pages=1)),
        "Favourite topics": (regrouped(gallery, 40), replace(TEAM, favouritism=1.5)),
    }
    for name, (theirs, habits) in cases.items():
        tables = with_habits(theirs, Experiment(), habits).tables
        yield (
            name,
            [t.mean(DEFAULT, "AP@1000") - t.mean("Likewise, no log", "AP@1000") for t in tables],
        )


def only(shrinkage=1.0, concepts=True):
    recipe = Recipe("auto", {"shrinkage": shrinkage, "concepts": concepts})
    return {"learning.selection.candidates": lambda _: [recipe]}


ABLATIONS = {
    "Everything": {},
    "No whitening": only(shrinkage=1e6),
    "No concepts": only(concepts=False),
    "No joining of concepts": {"learning.clustering.AGREEMENT": 2},
    "No trust": {"learning.trust.ENOUGH": 0},
    "No guesses": {"ranking.fitting.GUESS_WEIGHT": 0},
    "No background": {"ranking.background.WEIGHT": 1e-6},
    "No log": {"learning.selection.FEWEST_SEARCHES": np.inf},
}


def average_precision(search, is_wanted, total):
    return measure("AP@1000", is_wanted[rows_of(search.hits)], total)


def parts(gallery, file):
    """AP on searched topics and on others, without one part. Three of ten users are vandals."""
    gallery, rng = regrouped(gallery, 40), np.random.default_rng(0)
    topics, rows = gallery.topics, rng.permutation(len(gallery.topics))
    tests, known = np.split(rows, [len(rows) // 4])
    halves = tests[topics[tests] < 20][:120], tests[topics[tests] >= 20][:120]

    def first_page(example):
        search, is_wanted = c.search(like=example, k=1000, record=False), topics == topics[example]
        return average_precision(search, is_wanted, is_wanted.sum() - 1)

    with gallery.collection(np.arange(len(topics))) as c:
        habits = replace(TEAM, searches=300, vandals=3)
        simulate(c, {str(row): topics[row] for row in known}, range(20), habits, rng)
        for name, changes in ABLATIONS.items():
            with ExitStack() as patches:
                for target, value in changes.items():
                    patches.enter_context(patch(f"likewise.{target}", value))
                c.use_model(None)
                c.learn()
                yield name, [np.mean(list(map(first_page, half))) for half in halves]


def eight(gallery, file):
    """AP of new searches before and after eight of ten marks: by words, by example, on others."""
    topics, gains = gallery.topics, []

    def first_pages():
        def score(topic, **query):
            search, wanted = c.search(**query, k=1000, record=False), (topics == topic) & is_open
            rows = rows_of(search.hits)
            return measure("AP@1000", wanted[rows[is_open[rows]]], wanted.sum())

        by_words = [score(t, text=gallery.words[t]) for t in searched] if gallery.words else [0]
        by_example = ([score(topics[row], like=row) for row in rows] for rows in examples)
        return [np.mean(scores) for scores in (by_words, *by_example)]

    for seed in range(4):
        rng = np.random.default_rng(seed)
        searched, is_open = rng.permutation(gallery.usable_topics())[:8], np.ones(len(topics), bool)
        with gallery.collection(np.arange(len(topics))) as c:
            log = []
            for topic in searched:
                example = rng.choice(np.flatnonzero(topics == topic))
                query = {"text": gallery.words[topic]} if gallery.words else {"like": example}
                search = c.search(**query, record=False)
                mark_page(search, search.suggest(10), topics == topic, rng, 0)
                log.append((query, search.entry))
            unmarked = ~np.isin(np.arange(len(topics)), [int(i) for _, e in log for i in e.images])
            among = np.isin(topics, searched)
            examples = [rng.permutation(np.flatnonzero(s & unmarked))[:40] for s in (among, ~among)]
            is_open[np.concatenate(examples)] = False
            before = first_pages()
            for query, entry in log:
                c.search(**query, user="simulated").mark(entry.yes, entry.no)
            c.learn()
            gains.append([before, first_pages()])
    yield from zip(("Before", "After"), np.mean(gains, 0), strict=True)


def suggestions(gallery, file):
    """What 20 marks on half the images teach: AP on the other half. Odd-numbered topics only."""
    topics, vectors = gallery.topics, gallery.vectors()
    rows = np.random.default_rng(0).permutation(np.flatnonzero(topics % 2))
    offered, unseen = np.array_split(rows, 2)

    def taught(example, choose):
        search, is_wanted = c.search(like=example, k=10, record=False), topics == topics[example]
        rng = np.random.default_rng(example)
        for _ in range(2):
            mark_page(search, choose(search), is_wanted, rng, 0.1)
        yes, no = [example, *map(int, search.entry.yes)], list(map(int, search.entry.no))
        test = others.search(like=list(vectors[yes]), unlike=list(vectors[no]), k=300, record=False)
        return average_precision(test, is_wanted, is_wanted[unseen].sum())

    with gallery.collection(offered) as c, gallery.collection(unseen) as others:
        for name, choose in (
            ("Top hits", lambda s: s.hits),
            ("Suggestions", lambda s: s.suggest()),
        ):
            yield name, [np.mean([taught(example, choose) for example in offered[:200]])]


if __name__ == "__main__":
    studies = {study.__name__: study for study in (trials, parts, eight, suggestions)}
    study, results = studies[sys.argv[1]], defaultdict(list)
    for file in map(Path, sys.argv[2:]):
        for name, figures in study(Gallery.load(file), file):
            results[name].append(figures)
    print(study.__doc__)
    for name, figures in results.items():
        print(f"{name}: {np.mean(figures, 0).round(1)}, by file {np.round(figures, 1).tolist()}")
