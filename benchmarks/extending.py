"""How often an audit's interval holds if someone extends it: python -m benchmarks.extending

A simulated judge doubles a sample of 60 up to four times. They have a bar in mind, which is the
true figure itself, since that is the worst case. The hopeful one stops once the interval is above
the bar, and the decisive one once it is on either side.
"""

from functools import cache

import numpy as np

from likewise.curating.audits.intervals import Tally, interval

SIZES, RUNS = (60, 120, 240, 480, 960), 2000
#: The size of each stratum, its count of yeses, and its share of the sample.
CASES = {
    "Accuracy of 70%": [(10_000, 7_000, 1)],
    "Accuracy of 90%": [(10_000, 9_000, 1)],
    "Recall of 75%": [(1_000, 900, 0.6), (1_000, 200, 0.2), (8_000, 100, 0.2)],
}


def figure(counts):
    return counts[0] / (10_000 if len(counts) == 1 else sum(counts))


@cache
def limits(tallies, look):
    return interval(tallies, figure, [True, False, False][: len(tallies)], look)[1:]


def sides(strata, rng, allows_for_looks):
    """At each look: 1 if the interval is above the truth, -1 if below, and 0 if it holds."""
    true = figure([yeses for _, yeses, _ in strata])
    answers = [rng.permutation(size) < yeses for size, yeses, _ in strata]
    for look, total in enumerate(SIZES, 1):
        drawn = [
            one[: round(total * share)] for one, (*_, share) in zip(answers, strata, strict=True)
        ]
        tallies = (Tally(s[0], d.sum(), (~d).sum()) for s, d in zip(strata, drawn, strict=True))
        low, high = limits(tuple(tallies), look if allows_for_looks else 1)
        yield int(low > true) - int(high < true)


if __name__ == "__main__":
    for name, strata in CASES.items():
        for allows in (False, True):
            rng, runs = np.random.default_rng(0), RUNS if len(strata) == 1 else RUNS // 10
            found = np.array([list(sides(strata, rng, allows)) for _ in range(runs)])
            hopeful = np.mean((found < 1).all(1) & (found[:, -1] == 0))
            held = f"hopeful {hopeful:.1%}", f"decisive {np.mean(~found.any(1)):.1%}"
            print(name, "allowing for looks" if allows else "plain", *held, sep="\t")
