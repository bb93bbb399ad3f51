"""What a protocol finds: measures for each query, and their means, intervals and paired tests."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from likewise.common.arrays import Bools, Floats, Ints

#: The names of the product's own rows in a table.
DEFAULT, NO_LOG = "Likewise (default)", "Likewise, no log"
#: The x values, and the y values.
Points = Sequence[Sequence[float]]


def measure(name: str, hits: Bools, wanted: int) -> float:
    """trec_eval's P@k, R@k or AP@k, in percent. `hits` are the ranks with a `wanted` image."""
    kind, _, depth = name.partition("@")
    ranks = np.flatnonzero(hits[: int(depth)]) + 1
    if kind == "P":
        return 100 * len(ranks) / int(depth)
    found = len(ranks) if kind == "R" else float((np.arange(1, len(ranks) + 1) / ranks).sum())
    return 100 * found / max(wanted, 1)


class Query(NamedTuple):
    name: str
    wanted: Ints
    example: int | None = None
    draw: int = 0


class Cell(NamedTuple):
    mean: float
    #: Half the width of the 95% interval, over `n` independent units. One unit has none.
    margin: float | None
    n: int
    #: From the table's first row, with the p-value of a two-sided paired t test.
    difference: float | None = None
    p: float | None = None
    p_adjusted: float | None = None

    def __str__(self) -> str:
        return f"{self.mean:.1f}" + ("" if self.margin is None else f" ± {self.margin:.1f}")


@dataclass
class Plot:
    title: str
    x: str
    y: str
    lines: Mapping[str, Points]
    dots: Mapping[str, Points] = field(default_factory=dict)
    log_x: bool = False


class Table:
    """Its rows are methods on the same queries, or if not `paired`, groups of Likewise's own."""

    def __init__(
        self, title: str, measures: Sequence[str], note: str = "", paired: bool = True
    ) -> None:
        self.title, self.measures, self.note, self.paired = title, measures, note, paired
        #: By row, measure and query, in percent.
        self.values = defaultdict[str, dict[str, dict[str, float]]](lambda: defaultdict(dict))
        self.runs = defaultdict[str, dict[str, Ints]](dict)
        self.queries: dict[str, Query] = {}

    def add(self, row: str, query: str, *shares: float | None) -> None:
        """A value from 0 to 1 for each measure, or None where it makes no sense."""
        for name, share in zip(self.measures, shares, strict=True):
            if share is not None and not np.isnan(share):
                self.values[row][name][query] = 100 * float(share)

    def judge(self, query: Query, rankings: Mapping[str, Ints]) -> None:
        self.queries[query.name] = query
        for method, ranking in rankings.items():
            self.runs[method][query.name], hits = ranking, np.isin(ranking, query.wanted)
            for name in self.measures:
                self.values[method][name][query.name] = measure(name, hits, len(query.wanted))

    def mean(self, row: str, name: str) -> float:
        return float(self._units(self.values[row][name]).mean())

    def cells(self) -> dict[str, dict[str, Cell]]:
        """Benjamini and Hochberg's correction is over all the tests in the table."""
        rows = list(self.values) if self.paired else sorted(self.values)
        cells = {row: {name: self._cell(row, name) for name in self.values[row]} for row in rows}
        tests = {(r, m): c.p for r in rows for m, c in cells[r].items() if c.p is not None}
        adjusted = stats.false_discovery_control([*tests.values()])
        for (row, name), p in zip(tests, adjusted, strict=True):
            cells[row][name] = cells[row][name]._replace(p_adjusted=float(p))
        return cells

    def caption(self) -> str:
        if not self.paired:
            return "Means over queries in percent, with 95% intervals."
        baseline, by_measure = next(iter(self.values.items()))
        count = len(self._units(values := by_measure[self.measures[0]]))
        units = f"{count} draws, of " * (count < len(values)) + f"{len(values):,} queries in all"
        return (
            f"Means in percent with 95% intervals, over {units}. Two-sided paired t tests against "
            f"{baseline}, with Benjamini and Hochberg's correction for the table. {self.note}"
        ).strip()

    def curve(self, kind: str, depths: Sequence[int], label: str) -> Plot:
        curve = Table("", [f"{kind}@{depth}" for depth in depths])
        for name, query in self.queries.items():
            curve.judge(query, {method: run[name] for method, run in self.runs.items()})
        lines = {m: (depths, [curve.mean(m, name) for name in curve.measures]) for m in self.runs}
        return Plot(self.title, "Images returned", f"{label}, %", lines)

    def _units(self, values: dict[str, float]) -> Floats:
        """The queries of a draw share topics and a log, so several draws are the units."""
        draws = [query.draw for query in self.queries.values()]
        groups, found = np.unique(draws, return_inverse=True)[1], np.array([*values.values()])
        return np.bincount(groups, found) / np.bincount(groups) if groups.any() else found

    def _cell(self, row: str, name: str) -> Cell:
        values, baseline = self._units(self.values[row][name]), next(iter(self.values))
        n = len(values)
        margin = float(stats.t.ppf(0.975, n - 1) * values.std(ddof=1) / n**0.5) if n > 1 else None
        if not self.paired or row == baseline:
            return Cell(float(values.mean()), margin, n)
        changes = values - self._units(self.values[baseline][name])
        p = float(stats.ttest_1samp(changes, 0).pvalue) if np.ptp(changes) > 1e-9 else None
        return Cell(float(values.mean()), margin, n, float(changes.mean()), p)


@dataclass
class Result:
    """What `likewise.evaluate` returns. `method` says in words what was run."""

    title: str
    method: str
    tables: list[Table] = field(repr=False)
    plots: list[Plot] = field(default_factory=list, repr=False)
    #: What was tuned or estimated on the way.
    settings: dict[str, Any] = field(default_factory=dict, repr=False)
    finding: str = ""
    #: The images that the rankings count, unless they are the gallery's.
    names: list[str] = field(default_factory=list, repr=False)
    #: The run's own folder.
    folder: Path | None = None

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each table, method and measure, with the fields of a `Cell`."""
        return [
            _keys(table, row, name) | dict(zip(("value", *Cell._fields[1:]), cell, strict=True))
            for table in self.tables
            for row, cells in table.cells().items()
            for name, cell in cells.items()
        ]

    @property
    def per_query(self) -> list[dict[str, Any]]:
        return [
            _keys(table, row, name) | {"query": query, "value": value}
            for table in self.tables
            for row, by_measure in table.values.items()
            for name, values in by_measure.items()
            for query, value in values.items()
        ]


def _keys(table: Table, row: str, name: str) -> dict[str, Any]:
    method, group = (row, None) if table.paired else (DEFAULT, row)
    return {"table": table.title, "method": method, "group": group, "measure": name}
