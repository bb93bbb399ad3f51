"""Write a run's folder: JSON, CSV, LaTeX, figures, TREC files and the report."""

import csv
import io
import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

from likewise.errors import LikewiseError
from likewise.evaluation import report
from likewise.evaluation.experiment import slug
from likewise.evaluation.gallery import Gallery
from likewise.evaluation.results import Result, Table
from likewise.exchange import files
from likewise.exchange.matches import inert

logger = logging.getLogger(__name__)


def write(
    result: Result, gallery: Gallery, record: dict[str, Any], kept: dict[str, bytes], out: Path
) -> Path:
    """Returns the new folder. `out` itself gets the latest JSON, report and TREC files too."""
    for number in count(1):
        with suppress(FileExistsError):
            (folder := out / f"{record['call']['protocol']}-{number}").mkdir()
            break

    def save(name: str, content: str | bytes, as_latest: bool = False) -> None:
        with files.written(folder / name) as stream:
            stream.write(content.encode(errors="replace") if isinstance(content, str) else content)
        if as_latest:
            (out / name).parent.mkdir(exist_ok=True)
            (out / name).unlink(missing_ok=True)
            try:  # the TREC files can take hundreds of megabytes
                (out / name).hardlink_to(folder / name)
            except OSError:
                shutil.copyfile(folder / name, out / name)

    for name, content in kept.items():
        save(name, content)
    found = {key: getattr(result, key) for key in ("title", "method", "finding", "settings")}
    found |= {"tables": summary(result), "plots": list(map(asdict, result.plots))}
    save("run.json", json.dumps(record, indent=1, default=str))
    save("results.json", json.dumps(found, indent=1, default=str), as_latest=True)
    save("results.csv", _csv(result.rows))
    save("per-query.csv", _csv(result.per_query))
    save("tables.tex", "\n".join(map(report.latex, result.tables)))
    names = result.names or gallery.names
    documents = [quote(name, errors="surrogateescape") for name in names]
    for table in (table for table in result.tables if table.runs):
        for name, text in _trec(table, documents):
            save(f"{slug(table.title)}/{name}", text, as_latest=True)
    try:
        figures = list(map(report.figure, result.plots))
    except LikewiseError as error:
        figures = []
        logger.warning("The report has no plots. %s", error)
    for number, (plot, formats) in enumerate(zip(result.plots, figures, strict=False), 1):
        for suffix, content in formats.items():
            save(f"figures/{number}-{slug(plot.title)}.{suffix}", content)
    page = report.html(result, [one["svg"] for one in figures], names, gallery.folder)
    save("report.html", page + report.provenance(record, folder), as_latest=True)
    return folder


def summary(result: Result) -> dict[str, Any]:
    """The cells by table, row and measure."""
    return {
        table.title: {
            row: {name: cell._asdict() for name, cell in cells.items()}
            for row, cells in table.cells().items()
        }
        for table in result.tables
    }


def _csv(rows: list[dict[str, Any]]) -> str:
    cells = ([inert(v) if isinstance(v, str) else v for v in row.values()] for row in rows)
    csv.writer(text := io.StringIO()).writerows([*rows[:1], *cells])
    return text.getvalue()


def _trec(table: Table, documents: list[str]) -> Iterator[tuple[str, str]]:
    judged = ((name, row) for name, query in table.queries.items() for row in query.wanted)
    yield "qrels.txt", "".join(f"{name} 0 {documents[row]} 1\n" for name, row in judged)
    taken = {""}
    for method, run in table.runs.items():
        tag = slug(method)[:100]
        taken.add(tag := f"{tag}_{len(taken)}" if tag in taken else tag)
        lines = (
            f"{query} Q0 {documents[row]} {rank} {len(rows) - rank + 1} {tag}\n"
            for query, rows in run.items()
            for rank, row in enumerate(rows.tolist(), 1)
        )
        yield f"{tag}.run", "".join(lines)
