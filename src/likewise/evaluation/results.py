"""What a protocol finds: rankings, tables of their measures, and plots."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import stats

from likewise.arrays import Floats, Ints
from likewise.evaluation.gallery import Gallery
from likewise.evaluation.measures import measure
from likewise.learning.trial import Gain

#: The names of the product's own rows in a table.
DEFAULT, NO_LOG = "Likewise (default)", "Likewise, no log"


class Cell(NamedTuple):
    mean: float
    #: Half the width of the 95% interval.
    margin: float
    #: The p-value of a two-sided paired t test against the table's first row.
    p: float | None

    def __str__(self) -> str:
        return f"{self.mean:.1f} ± {self.margin:.1f}"


@dataclass
class Table:
    """Several systems' rankings for the same queries. The first system is the baseline."""

    title: str
    measures: Sequence[str]
    wanted: dict[str, Ints] = field(default_factory=dict)
    runs: dict[str, dict[str, Ints]] = field(default_factory=lambda: defaultdict(dict))
    #: Queries of one draw share topics and a log, so the draw is the unit of every test.
    draws: dict[str, int] = field(default_factory=dict)
    examples: dict[str, int] = field(default_factory=dict)

    def ask(self, query: str, wanted: Ints, example: int | None = None, draw: int = 0) -> None:
        self.wanted[query], self.draws[query] = wanted, draw
        if example is not None:
            self.examples[query] = int(example)

    def values(self, system: str, name: str) -> Floats:
        """A measure for each independent unit: each draw, or each query if there is one draw."""
        return self._measured(system, [name])[0]

    def _measured(self, system: str, names: Sequence[str]) -> list[Floats]:
        run, draws = self.runs[system], np.array(list(self.draws.values()))
        judged = [(np.isin(run[q], want), len(want)) for q, want in self.wanted.items()]
        by_query = [np.array([measure(name, *query) for query in judged]) for name in names]
        if not draws.any():
            return by_query
        return [np.bincount(draws, values) / np.bincount(draws) for values in by_query]

    def mean(self, system: str, name: str) -> float:
        return float(self.values(system, name).mean())

    def cells(self) -> dict[str, dict[str, Cell]]:
        names = self.measures
        values = {s: dict(zip(names, self._measured(s, names), strict=True)) for s in self.runs}
        baseline = next(iter(values.values()))
        return {
            system: {name: _cell(theirs[name], baseline[name]) for name in self.measures}
            for system, theirs in values.items()
        }

    def plain_rows(self) -> list[list[str]]:
        return [
            [system, *(str(cells.get(name, "")) for name in self.measures)]
            for system, cells in self.cells().items()
        ]

    def curve(self, kind: str, depths: Sequence[int], label: str) -> "Plot":
        names = [f"{kind}@{k}" for k in depths]
        lines = {s: (depths, np.mean(self._measured(s, names), 1).tolist()) for s in self.runs}
        return Plot(self.title, "Images returned", f"{label}, %", dict(lines))


@dataclass
class Figures(Table):
    """Measures that are not of a ranking: a value of each for each query, by row."""

    found: dict[str, dict[str, list[float]]] = field(default_factory=dict)

    def add(self, row: str, *values: float | None) -> None:
        """None is for a measure that makes no sense for this query."""
        lists = self.found.setdefault(row, {name: [] for name in self.measures})
        for theirs, value in zip(lists.values(), values, strict=True):
            theirs += [] if value is None else [100 * float(value)]

    def cells(self) -> dict[str, dict[str, Cell]]:
        return {
            row: {name: _cell(np.array(v), np.array(v)) for name, v in lists.items() if v}
            for row, lists in sorted(self.found.items())
        }


Points = tuple[Sequence[float], Sequence[float]]


@dataclass
class Plot:
    title: str
    x: str
    y: str
    lines: dict[str, Points]
    dots: dict[str, Points] = field(default_factory=dict)
    log_x: bool = False


@dataclass
class Study:
    title: str
    method: str
    gallery: Gallery
    tables: list[Table] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    #: The settings that tuning chose, by table and system.
    settings: dict[str, object] = field(default_factory=dict)
    finding: str = ""


def _cell(values: Floats, baseline: Floats) -> Cell:
    equal = np.ones(len(values))
    change, p = Gain.of(values - baseline, equal), None
    if change.error > 0:
        p = 2 * float(stats.t.sf(abs(change.mean) / change.error, len(values) - 1))
    return Cell(float(values.mean()), Gain.of(values, equal).margin, p)
