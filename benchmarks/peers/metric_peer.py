"""metric-learn, in its own environment. Reads a problem, and prints times and maps as JSON."""

import json
import sys
import time

import metric_learn
import numpy as np

problem, results = np.load(sys.argv[1]), {}
points, pairs, signs = problem["points"], problem["pairs"], problem["signs"]
fits = {
    "rca": lambda: metric_learn.RCA().fit(points, problem["chunks"]),
    "mmc": lambda: metric_learn.MMC().fit(points[pairs], signs),
    "itml": lambda: metric_learn.ITML().fit(points[pairs], signs, bounds=problem["bounds"]),
}
for name, fit in fits.items():
    times = []
    for _ in range(9 if name == "rca" else 1):
        start = time.perf_counter()
        components = fit().components_
        times.append(time.perf_counter() - start)
    results[name] = np.median(times), components.tolist()
print(json.dumps(results))
