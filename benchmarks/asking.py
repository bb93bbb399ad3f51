"""Requests on photos that people have described: python -m benchmarks.asking FOLDER COLLECTION

FOLDER holds `images/`, and any of these, each of which gives a study:

- `boxes.json`: for each file, its things as [name, left, top, right, bottom], in shares of a side.
- `sentences.json`: a list of {"text", "photo"}, each what a person wrote of that photo.
- `writing.json`: for each file, the words that people read in it.

COLLECTION is made if it is missing. The peer is the encoder's plain cosine with the same words.
"""

import json
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import permutations
from pathlib import Path

import numpy as np

import likewise
from likewise import encoders
from likewise.common.arrays import unit
from likewise.evaluation.results import measure

#: A request is asked if so many photos fit it. Of each kind, at most so many are drawn.
FEWEST, ASKED = 8, 80
#: A small thing covers less than this share of its photo.
SMALL = 0.02


def of_boxes(boxes):
    """Each kind's requests, as (words, the files that fit, the files that are not judged)."""
    showing, large, counts = defaultdict(set), defaultdict(set), {}
    for file, things in boxes.items():
        counts[file] = Counter(name for name, *_ in things)
        for name, left, top, right, bottom in things:
            showing[name].add(file)
            if (right - left) * (bottom - top) >= SMALL:
                large[name].add(file)
    pairs = [(a, b) for a, b in permutations(showing, 2) if len(showing[a] & showing[b]) >= FEWEST]
    kinds = {
        "A thing": [(a, its, ()) for a, its in showing.items()],
        "A small thing": [(a, its - large[a], large[a]) for a, its in showing.items()],
        "A with no B": [(f"{a} with no {b}", showing[a] - showing[b], ()) for a, b in pairs],
        "A and B": [(f"{a} and {b}", showing[a] & showing[b], ()) for a, b in pairs if a < b],
        "Two A": [
            (f"two {a}s", {file for file in its if counts[file][a] == 2}, ())
            for a, its in showing.items()
        ],
    }
    return {kind: [one for one in its if len(one[1]) >= FEWEST] for kind, its in kinds.items()}


def of_sentences(sentences):
    return {"A person's sentence": [(one["text"], {one["photo"]}, ()) for one in sentences]}


def of_writing(writing):
    showing = defaultdict(set)
    for file, words in writing.items():
        for word in words:
            if word.isalpha() and len(word) > 3:
                showing[word.lower()].add(file)
    return {"A written word": [(word, files, ()) for word, files in showing.items()]}


def files_and_vectors(c):
    with tempfile.TemporaryDirectory() as scratch:
        c.export_vectors(file := Path(scratch, "all.npz"))
        with np.load(file) as saved:
            ids, vectors = saved["ids"].tolist(), saved["vectors"]
    names = {image.id: image.paths[0].name for image in c.sample(len(c))}
    return np.array([names[id_] for id_ in ids]), unit(vectors)


def ask(c, encoder, files, vectors, words, wanted, unjudged):
    search = c.search(words, k=len(c), record=False, taught=False, fold=False)
    by_cosine = files[np.argsort(-vectors @ encoder.encode_text([words])[0])]
    figures = []
    for order in ([hit.path.name for hit in search.hits], by_cosine):
        fits = np.array([file in wanted for file in order if file not in unjudged])
        figures += [measure(name, fits, len(wanted)) for name in (f"AP@{len(c)}", "P@1")]
    return *figures, 100 * search.nothing_fits


def main(folder, place):
    rng, encoder = np.random.default_rng(0), encoders.create("siglip2")
    with likewise.open(place) as c:
        if not len(c):
            c.index(folder / "images")
        files, vectors = files_and_vectors(c)
        print("", "Asked", "AP", "First", "Cosine: AP", "First", "Denied", sep="\t")
        for name, read in ("boxes", of_boxes), ("sentences", of_sentences), ("writing", of_writing):
            if not (file := folder / f"{name}.json").exists():
                continue
            for kind, requests in read(json.loads(file.read_text())).items():
                most = ASKED if name == "boxes" else 4 * ASKED
                drawn = rng.permutation(len(requests))[:most]
                figures = np.mean([ask(c, encoder, files, vectors, *requests[n]) for n in drawn], 0)
                print(kind, len(drawn), *figures.round(1), sep="\t", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
