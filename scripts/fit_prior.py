"""Fit ranking/belief/prior.json to simulated searches: python scripts/fit_prior.py VECTORS...

Each file holds `ids` ("topic/name") and `vectors`, and perhaps `words` with a phrase for each
topic and the name of their `encoder`. For photos of several things, `shows` is (topics, images).
`broad_words` and `broad_shows` are the same for wishes that span topics.
Invented vectors count as one more file. With --parts, each file also holds the records of
ranking/parts.py as `parts`, and parts.json is tuned from prior.json.
The belief steers the guesses and the suggestions, so searching and fitting take turns.
"""

import argparse
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).parents[1]))

from likewise.ranking.belief import hypotheses, prior
from likewise.ranking.belief.prior import Prior
from scripts.simulation import Photos, searches

UNITS, BATCH, STEPS, RATE, DECAY = 32, 64, 14000, 0.01, 3e-4
#: The loss is the log loss of the hits, where the nth counts 1 / (1 + n / PAGE), and of the count.
PAGE, COUNT_WEIGHT = 20, 0.1
#: Sets of photos differ in how well a true match fits, so these cues get a random offset.
OFFSETS = {"words,": 0.7, ("look,", "alike,"): 0.03}


def cases(file, seed, current, count):
    """For each ranking: its cues, the wanted and unwanted at each level, and the count's chance."""
    found = []
    photos = Photos.load(file) if file else Photos.invented(np.random.default_rng(seed))
    with threadpool_limits(1):
        for ranking, open_, wanted, worth in searches(photos, seed, current, count):
            cues, wanted = ranking.belief.cues, wanted[open_]
            levels = ranking.scores[open_] / cues.peak
            weights = 1 / (1 + np.argsort(np.argsort(-levels)) / PAGE) / PAGE
            yes, no = (hypotheses.histogram(levels, weights * side) for side in (wanted, ~wanted))
            below, within = hypotheses.at_most(
                wanted.sum() - np.array([1, 0]), hypotheses.histogram(levels)
            ).T
            chance = within - below * wanted.any() + 1e-5
            found.append((cues.table.astype("f2"), cues.log_likelihood, yes, no, chance, worth))
    return cues.names, [np.array(column) for column in zip(*found, strict=True)]


def gradient(net, table, log_likelihood, yes, no, count_chance, worth):
    """The mean loss of a batch, and its gradient for the weights that are fitted."""
    inputs = net.scaled(table)
    units = np.tanh(inputs @ net.first + net.bias)
    logits = units @ net.second + net.temper * log_likelihood
    weights = np.exp(logits - logits.max(1, keepdims=True))
    weights /= weights.sum(1, keepdims=True)
    chances = (weights @ hypotheses.CHANCES).clip(1e-4, 1 - 1e-4)
    count = (weights * count_chance).sum(1, keepdims=True)
    loss = (yes * np.log(chances) + no * np.log1p(-chances)).sum(1)
    loss = -(loss + COUNT_WEIGHT * np.log(count[:, 0])) @ worth / len(table)
    slope = (no / (1 - chances) - yes / chances) @ hypotheses.CHANCES.T
    slope -= COUNT_WEIGHT * count_chance / count
    slope = weights * (slope - (weights * slope).sum(1, keepdims=True))
    slope *= worth[:, None].astype("f4") / len(table)
    inner = (slope[..., None] * net.second * (1 - units**2)).reshape(-1, UNITS)
    return loss, {
        "first": inputs.reshape(len(inner), -1).T @ inner + DECAY * net.first,
        "bias": inner.sum(0),
        "second": slope.ravel() @ units.reshape(-1, UNITS) + DECAY / 10 * net.second,
        "temper": (slope * log_likelihood).sum(),
    }


def fit(names, data, rng, known=None):
    """By Adam, with a falling rate. A `known` network is only tuned, briefly and gently."""
    tables, *rest = data
    some = tables[rng.choice(len(tables), 2000)].reshape(-1, tables.shape[2]).astype("f4")
    lowest, highest = np.quantile(some, (0.002, 0.998), axis=0).astype("f4")
    first, second = rng.normal(0, 0.3, (len(lowest), UNITS)), rng.normal(0, 0.3, UNITS)
    start = lowest, np.maximum(highest, lowest + 0.1), first, np.zeros(UNITS), second, 0.5
    net, moments, losses = Prior(*(np.array(part, "f4") for part in known or start)), {}, []
    steps, rate = (STEPS // 8, RATE / 4) if known else (STEPS, RATE)
    for step in range(1, steps + 1):
        batch = rng.choice(len(tables), BATCH)
        table = tables[batch].astype("f4")
        for kind, size in OFFSETS.items():
            columns = [name.startswith(kind) for name in names]
            table[..., columns] += rng.normal(0, size, (BATCH, 1, 1)) * (table[..., columns] != 0)
        loss, slopes = gradient(net, table, *(column[batch] for column in rest))
        for name, slope in slopes.items():
            mean, square = moments.get(name, (0, 0))
            mean, square = moments[name] = 0.9 * mean + 0.1 * slope, 0.99 * square + slope**2 / 100
            change = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-7)
            getattr(net, name)[...] -= 2 * rate * (1 - step / steps) * change
        losses.append(loss)
    print(f"{len(tables):,} rankings, loss {np.mean(losses[-500:]):.4f}, temper {net.temper:.2f}")
    return net


def save(net, file):
    lines = (
        f'"{k}": {json.dumps(v.astype(float).round(4).tolist())}' for k, v in net._asdict().items()
    )
    file.write_text("{\n" + ",\n".join(lines).replace("], [", "],\n  [") + "\n}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", nargs="+", type=Path)
    parser.add_argument("--turns", type=int, default=2)
    parser.add_argument("--libraries", type=int, default=16, help="For each file and turn.")
    parser.add_argument("--out", type=Path)
    parser.add_argument("--parts", action="store_true")
    given, net = parser.parse_args(), Prior.fitted()
    given.out, known = given.out or prior.FILES[given.parts], net if given.parts else None
    for turn in range(given.turns):
        files = (given.vectors + [None] * (not given.parts)) * given.libraries
        seeds = range(turn * len(files), (turn + 1) * len(files))
        with ProcessPoolExecutor() as workers:
            [names, *_], parts = zip(
                *workers.map(partial(cases, current=net, count=96), files, seeds), strict=True
            )
        net = fit(
            names,
            list(map(np.concatenate, zip(*parts, strict=True))),
            np.random.default_rng(turn),
            known,
        )
    save(net, given.out)
