"""A simulated engine and its visitors, for the toy collection, where id n is of topic n % 8."""

import numpy as np

from likewise import Visit

OLD, FRESH = np.arange(160), np.arange(160, 320)


def listed(rows, topic, rng, skill=0.0):
    """Forty items, of which 12 are of the topic and 16 of the next one."""
    groups = rows % 8 == topic, rows % 8 == (topic + 1) % 8, (rows - topic) % 8 > 1
    each = zip(groups, (12, 16, 12), strict=True)
    found = np.concatenate([rng.permutation(rows[of])[:count] for of, count in each])
    return found[np.argsort(-skill * (found % 8 == topic) - rng.normal(size=40))]


def visits(text, topic, count, seed=0, user=None, skill=0.0, wish=None, blind=False):
    rng = np.random.default_rng(seed)
    for number in range(count):
        shown = listed(OLD, topic, rng, skill)[:20]
        liked = (
            0.3 if blind else np.where(shown % 8 == (topic if wish is None else wish), 0.7, 0.08)
        )
        clicked = shown[rng.random(20) < liked * np.arange(1, 21) ** -0.6]
        ids = [list(map(str, some)) for some in (shown, clicked)]
        yield Visit(text, *ids, user=user or f"v{seed}-{number}")


def precision(c, text, topic, skill=0.0, wish=None):
    """Among the first ten of a list of items that nobody was shown."""
    hits = c.rerank(listed(FRESH, topic, np.random.default_rng(100 + topic), skill), text=text)
    return np.mean([int(hit.id) % 8 == (topic if wish is None else wish) for hit in hits[:10]])
