"""Behind another engine: python -m benchmarks.clicks STUDY VECTORS [--place URL] [--rows N]

`quality` reranks the lists of simulated engines, for simulated visitors. Both vary at random: the
engine's skill, the share of wanted items, how attention falls, and how often people click. `fit`
prints the weights in ranking/lists/clicks.py from the same lists. `speed` times a large catalogue.
The file needs `words`.
"""

import argparse
import multiprocessing
import tempfile
import time
from collections import defaultdict
from functools import partial
from itertools import count, islice
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression

import likewise
from benchmarks.tools import seconds
from likewise import Item, Visit
from likewise.common.arrays import sigmoid, unit
from likewise.ranking.lists import clicks

LABELS = "house brand", "bestsellers", "sale", "SKU 4471", "spring collection", "Hartwell", "XJ-9"
VISITS, CASES = (0, 1, 5, 25, 150), 1500
ENGINES = {"misleading": (-1,), "weak": (0, 0.3), "good": (0.8, 1.6)}


def engine(topic, rows, wanted, rival, skill, shares, length, rng):
    groups = topic[rows] == wanted, topic[rows] == rival, ~np.isin(topic[rows], (wanted, rival))
    each = zip(groups, shares, strict=True)
    found = np.concatenate([rng.permutation(rows[of])[: int(share * length)] for of, share in each])
    merit = abs(skill) * (topic[found] == (wanted if skill > 0 else rival))
    return found[np.argsort(-merit - rng.normal(size=len(found)))]


def cases(c, topic, words, rng):
    """Each has its visits in the log while it is looked at. A third rerank what has been shown."""
    is_old, large = rng.random(len(topic)) < 0.5, np.flatnonzero(np.bincount(topic) >= 50)
    for number in range(CASES):
        wanted, rival = rng.choice(large, 2, replace=False)
        kind = rng.choice(["plain", "label", "other sense"], p=[0.5, 0.42, 0.08])
        text = {"plain": words[wanted], "label": rng.choice(LABELS), "other sense": words[rival]}
        skills = [one for its in ENGINES.values() for one in its]
        skill = rng.choice(skills, p=[0.1, 0.15, 0.25, 0.25, 0.25])
        shares = rng.uniform(0.2, 0.45), rng.uniform(0.15, 0.45)
        its = wanted, rival, skill, (*shares, 1 - sum(shares)), rng.choice([40, 60, 100]), rng
        places, is_blind = np.arange(rng.choice([10, 20, 30])), rng.random() < 0.25
        falls = (places + 1.0) ** -rng.uniform(0.3, 1.2), rng.uniform(0.8, 0.93) ** places
        looks, eager = falls[int(rng.random() < 0.4)], rng.uniform(0.4, 0.9)
        careless, visits = eager * rng.uniform(0.05, 0.35), []
        for _ in range(rng.choice(VISITS)):
            shown = engine(topic, np.flatnonzero(is_old), *its)[: len(places)]
            liked = 0.3 if is_blind else np.where(topic[shown] == wanted, eager, careless)
            clicked = shown[rng.random(len(shown)) < looks[: len(shown)] * liked]
            visits.append(Visit(str(text[kind]), shown, clicked))
        c.add_visits(visits)
        listed = engine(topic, np.flatnonzero(is_old ^ bool(number % 3)), *its)
        name = next(name for name, skills in ENGINES.items() if skill in skills)
        group = f"{kind}, {'blind' if is_blind else 'true'} clicks, {name} engine"
        yield group, len(visits), str(text[kind]), listed, wanted
        _drop_visits(c)


def _drop_visits(c):
    from likewise.store import schema
    from likewise.store.log import visits

    with c._store.database.write() as connection:
        visits.forget(connection, schema.visits.c.number > 0)


def ndcg(is_wanted):
    discount = 1 / np.log2(np.arange(10) + 2)
    return 100 * is_wanted[:10] @ discount / discount.sum()


def quality(c, topic, words, rng):
    table = defaultdict(lambda: defaultdict(list))
    for group, visits, text, listed, wanted in cases(c, topic, words, rng):
        ranked = [int(hit.id) for hit in c.rerank(listed, text=text)]
        for row in (group, "All"):
            table[row]["Engine"].append(ndcg(topic[listed] == wanted))
            table[row][visits].append(ndcg(topic[ranked] == wanted))
    print(f"{'nDCG@10, by visits':46}", *(f"{column:>6}" for column in ("Engine", *VISITS)))
    for group, row in sorted(table.items()):
        print(f"{group:46}", *(f"{np.mean(row[n] or np.nan):6.0f}" for n in ("Engine", *VISITS)))


def fit(c, topic, words, rng):
    cues, wanted, real = [], [], clicks.cues
    clicks.cues = lambda *given: cues.append(real(*given)) or cues[-1]
    for _, _, text, listed, its in cases(c, topic, words, rng):
        c.rerank(listed, text=text)
        wanted.append(topic[listed] == its)
    # Only differences within a list bear on its order, so the level is fitted afterwards.
    within, wanted = np.vstack([one - one.mean(0) for one in cues]), np.concatenate(wanted)
    [weights] = LogisticRegression(C=10, max_iter=500).fit(within, wanted).coef_
    odds = np.vstack(cues) @ weights
    bias = brentq(lambda bias: sigmoid(odds + bias).mean() - wanted.mean(), -20, 20)
    print(weights.round(2), round(bias, 2))


def traffic(topic, words, rng):
    """Visits without end, with two clicks each, to 3,000 queries whose popularity follows Zipf."""
    members = [np.flatnonzero(topic == one) for one in range(len(words))]
    draw, queries, weights = np.random.default_rng(0), [], 1 / np.arange(1, 3001)
    for number in range(len(weights)):
        wanted = number % len(words)
        found = np.r_[draw.choice(members[wanted], 40), draw.integers(len(topic), size=60)]
        text = f"{words[wanted]} {number // len(words) or ''}".strip()
        queries.append((text, wanted, draw.permutation(np.unique(found))))
    looks = (np.arange(20) + 1.0) ** -0.5
    for _ in count():
        for number in rng.choice(len(weights), 1000, p=weights / weights.sum()):
            text, wanted, found = queries[number]
            shown = found[np.argsort(np.arange(len(found)) + 30 * rng.normal(size=len(found)))[:20]]
            clicked = shown[rng.random(20) < looks * np.where(topic[shown] == wanted, 0.52, 0.1)]
            ids = [list(map(str, some.tolist())) for some in (shown, clicked, found)]
            yield Visit(text, *ids[:2], user=f"simulated-{rng.integers(200_000)}"), ids[2]


def feed(place, topic, words, started, stop, rate):
    """Another process, as a second server would be, sends 500 visits each second."""
    visits = (visit for visit, _ in traffic(topic, words, np.random.default_rng(2)))
    ready = [list(islice(visits, 500)) for _ in range(40)]
    with likewise.open(place) as c:
        started.set()
        took = []
        while not stop.is_set():
            took.append(seconds(partial(c.add_visits, ready[len(took) % len(ready)])))
            time.sleep(max(1 - took[-1], 0))
    rate.value = 500 / np.mean(took)


def speed(c, place, vectors, topic, words, rows, rng):
    first, second = rng.integers(len(vectors), size=(2, rows))
    topic, stream = topic[first], traffic(topic[first], words, rng)
    for start in range(len(c), rows, 10_000):
        some = np.arange(start, min(start + 10_000, rows))
        blends = unit(vectors[first[some]] + 0.4 * vectors[second[some]])
        fields = ({"brand": f"brand {n % 200}", "price": n % 1000} for n in some.tolist())
        c.put_all(map(Item, some.tolist(), blends, fields))
    total = 0
    while c.status().visits < 5 * rows:
        batch = [visit for visit, _ in islice(stream, 10_000)]
        total += sum(len(visit.clicked) for visit in batch)
        c.add_visits(batch)
    print(f"{len(c):,} images, {c.status().visits:,} visits; {total:,} clicks were added now")

    def search(**options):
        each = (
            partial(c.search, f"{one}, outdoors", record=False, **options) for one in words[:12]
        )
        return np.median([seconds(one, 3) for one in each])

    search()
    plain = search()
    print(f"A plain search, of words that have been encoded: {1000 * plain:.1f} ms")

    def report(name, took):
        print(f"{name}: {1000 * took:.1f} ms, {took / plain:.2f}x")

    lists = [(visit.text, found) for visit, found in islice(stream, 40)]
    c.encode_text([text for text, _ in lists])
    for name in ("for the first time in a process", "for a known query"):
        took = [seconds(partial(c.rerank, found, text=text)) for text, found in lists]
        report(f"Reranking {name}", np.median(took))
        report("  the slowest", max(took))
    report(
        "`where`, the first", seconds(partial(c.search, "a cat", where={"price": 1, "brand": ""}))
    )
    for share in (1, 10, 50, 100, 500):
        plain = search()  # again, since the machine's speed drifts
        report(f"`where` passing {share / 10}%", search(where={"price": {"lt": share}}))
    spawn = multiprocessing.get_context("spawn")
    started, stop, rate = spawn.Event(), spawn.Event(), spawn.Value("d")
    (feeder := spawn.Process(target=feed, args=(place, topic, words, started, stop, rate))).start()
    started.wait()
    report("A search during 500 visits a second", np.mean([search() for _ in range(2)]))
    each = [partial(c.rerank, found, text=text) for text, found in lists]
    report("Reranking meanwhile", np.median([seconds(one) for one in each * 5]))
    stop.set()
    feeder.join()
    print(f"Those batches went in at {rate.value:,.0f} visits a second")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["quality", "fit", "speed"])
    parser.add_argument("vectors")
    parser.add_argument("--place", help="a folder or an empty database, which is kept")
    parser.add_argument("--rows", type=int, default=100_000)
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    data = np.load(arguments.vectors)
    vectors, words = data["vectors"].astype(np.float32), data["words"].tolist()
    topic = np.unique([name.split("/")[0] for name in data["ids"]], return_inverse=True)[1]
    with tempfile.TemporaryDirectory() as folder:
        place = arguments.place or str(Path(folder, "collection"))
        with likewise.open(place, str(data.get("encoder", "siglip"))) as c:
            if arguments.study == "speed":
                speed(c, place, vectors, topic, words, arguments.rows, rng)
            else:
                c.add_vectors(range(len(vectors)), vectors)
                {"quality": quality, "fit": fit}[arguments.study](c, topic, words, rng)
