"""Lists for a reranker to work on: simulated, returned by an encoder, or from a TREC run."""

from pathlib import Path, PurePosixPath

import numpy as np
from numpy.random import Generator

from likewise.common.arrays import Ints, top, unit
from likewise.encoders import create
from likewise.errors import LikewiseError
from likewise.evaluation.gallery import Gallery
from likewise.exchange import files, lists
from likewise.exchange.files import on_line
from likewise.exchange.log.formats import read_lines
from likewise.exchange.log.lines import checked_line

DEPTH = 150
#: An engine's list, and the rows that are relevant.
EngineList = tuple[Ints, Ints]


def simulated_lists(gallery: Gallery, count: int, rng: Generator) -> dict[str, EngineList]:
    """Each list holds a topic, a rival sense and clutter, in an order that favours the topic."""
    topics, found = gallery.topics, {}
    for number, topic in enumerate(np.resize(rng.permutation(gallery.usable_topics()), count)):
        rival = rng.choice(np.setdiff1d(gallery.usable_topics(), topic))
        shares = (topics == topic, 60), (topics == rival, 25), (topics != topic, 65)
        parts = [rng.permutation(np.flatnonzero(members))[:most] for members, most in shares]
        rows = np.unique(np.concatenate(parts))
        rows = rows[np.argsort(rng.normal(size=len(rows)) - 0.7 * (topics[rows] == topic))]
        found[f"q{number}"] = rows, parts[0]
    return found


def searched_lists(gallery: Gallery, count: int, rng: Generator) -> dict[str, EngineList]:
    """What a vector database returns for each topic's name: the nearest pictures by cosine."""
    (encoder := create(gallery.default)).require_text()
    topics = rng.permutation(gallery.usable_topics())[:count]
    scores = encoder.encode_text([gallery.words[n] for n in topics]) @ unit(gallery.vectors()).T
    return {
        f"q{topic}": (top(one, DEPTH), np.flatnonzero(gallery.topics == topic))
        for topic, one in zip(topics, scores, strict=True)
    }


def real_lists(gallery: Gallery, run: Path, qrels: Path) -> dict[str, EngineList]:
    """A run names each image by its path in the folder, or by its file's name or stem."""
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(gallery.names):
        path = PurePosixPath(name)
        for alias in {name, path.name, path.stem, str(path.with_suffix(""))}:
            rows.setdefault(alias, []).append(row)
    relevant: dict[str, set[int]] = {}
    for number, given in read_lines(files.read_text(qrels)):
        with on_line(number):
            judged = checked_line(given).search
        for name in judged.yes:
            relevant.setdefault(judged.id, set()).update(rows.get(name, ()))
    found = {}
    for query, lines in lists.read_run(files.read_text(run)).items():
        for line in lines:
            if len(matches := rows.get(line.name, ())) != 1:
                raise LikewiseError(
                    f"The run's {line.name!r} matches {len(matches)} pictures, not 1."
                )
        if relevant.get(query):
            listed = list(dict.fromkeys(rows[line.name][0] for line in lines))
            found[query] = np.array(listed), np.array(sorted(relevant[query]))
    if not found:
        raise LikewiseError(f"No query of {run} has a relevant image in {qrels}.")
    return found
