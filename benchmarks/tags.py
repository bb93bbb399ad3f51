"""Stored tags: python -m benchmarks.tags speed COLLECTION, or later VECTORS

`speed` adds 100 tags to a collection, such as one that `life --keep` has left, and times them
against a plain search. `later` is the F1 of tags on photos that come after they were saved. Its
file needs `words`, and its marks are simulated.
"""

import json
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

import likewise
from benchmarks.tools import in_a_process, seconds
from likewise.evaluation.gallery import Gallery

PHRASES = "a bicycle", "a dog", "a clock", "an umbrella", "a pizza", "a train", "a cup", "a kite"
TAGS, ASKED, TOPICS, HALF = 100, 10, 40, 1200


def speed(place):
    with likewise.open(place, create=False) as c:
        for phrase in (one for one in PHRASES if one not in c.tags):
            (found := c.search(phrase)).mark(found.hits[:10])
            found.save(phrase)
        for number, image in enumerate(c.sample(TAGS - len(c.tags)), len(c.tags)):
            c.search(like=image.id).save(f"tag {number}")
        c.overview()  # as a server has done since the collection last grew by a fiftieth
    figures = in_a_process("-m", "benchmarks.tags", "timed", place)
    plain = figures.pop("A plain search")
    print(f"A plain search: {1000 * plain:.0f} ms. A tag has {figures.pop('matches'):.0f} matches")
    for name, took in figures.items():
        print(f"{name}: {1000 * took:.0f} ms, {took / plain:.2f}x")


def timed(place):
    """In a fresh process, so that nothing is at hand the first time."""
    from fastapi.testclient import TestClient

    from likewise.server import Settings, create_app

    def welcome():
        for route in ("status", "tags?deleted=true", "overview", "images"):
            client.get(f"/api/v1/{route}").raise_for_status()
        for tag in client.get("/api/v1/tags").json():
            if tag["has_arrivals"]:
                client.get("/api/v1/tags/new", params={"name": tag["name"], "peek": True})

    def each(work):
        return np.median([seconds(partial(work, phrase)) for phrase in PHRASES])

    def mark(phrase):
        (found := c.tags[phrase].search()).mark(yes=(hit := found.hits[-1]))
        found.count_matches()
        found.mark(clear=hit)
        found.count_matches()

    with (
        likewise.open(place) as c,
        TestClient(create_app(c, Settings(learn=False)), "http://127.0.0.1") as client,
    ):
        client.get("/api/v1/health")
        figures = {"The welcome screen, first": seconds(welcome), "Again": seconds(welcome, 5)}
        figures["All of a tag's matches"] = each(lambda name: c.tags[name].matches())
        figures["Their count"] = each(lambda name: c.tags[name].search().count_matches())
        figures["A search by its name"] = each(lambda name: c.search(name, record=False))
        figures["matches"] = np.median([len(c.tags[name].matches()) for name in PHRASES])
        c.search("a boat", record=False)
        plain = partial(c.search, record=False, taught=False)
        figures["A plain search"] = each(plain)
        figures["A mark in a tag, with all its matches"] = each(mark) / 2
    print(json.dumps(figures))


def later(file):
    gallery, rng, scores = Gallery.load(Path(file)), np.random.default_rng(0), defaultdict(list)
    topics, vectors = gallery.topics, gallery.vectors()
    present = rng.permutation(np.unique(topics))[:TOPICS]
    rows = rng.permutation(np.flatnonzero(np.isin(topics, present)))
    first, after = rows[:HALF], rows[HALF : 2 * HALF]
    libraries = {"As many": first, "A fifth": first[: HALF // 5]}
    libraries["No such subject"] = first[~np.isin(topics[first], present[:ASKED])]
    for library, known in libraries.items():
        with gallery.collection(known) as c:
            tags = {}
            for topic in present[:ASKED]:
                spare = np.setdiff1d(np.flatnonzero(topics == topic), after)
                examples = vectors[spare[np.argsort(np.isin(spare, known), kind="stable")]]
                search, words = partial(c.search, taught=False), str(gallery.words[topic])
                asked = {"Words": search(words), "Ten marks": search(words)}
                asked |= {f"Examples: {n}": search(like=list(examples[:n])) for n in (1, 5)}
                offered = {hit.id for hit in asked["Ten marks"].suggest(10)}
                yes = {id_ for id_ in offered if topics[int(id_)] == topic}
                asked["Ten marks"].mark(yes, offered - yes)
                tags |= {(topic, way): its.save(f"{topic} {way}") for way, its in asked.items()}
            c.add_vectors(after, vectors[after])
            for (topic, way), tag in tags.items():
                found, wanted = {int(hit.id) for hit in tag.new()}, {*after[topics[after] == topic]}
                scores[library, way].append(200 * len(found & wanted) / (len(found) + len(wanted)))
    for (library, way), its in scores.items():
        print(library, way, f"{np.mean(its):.0f}", sep="\t")


if __name__ == "__main__":
    {"speed": speed, "timed": timed, "later": later}[sys.argv[1]](sys.argv[2])
