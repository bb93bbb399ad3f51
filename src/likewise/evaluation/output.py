"""Write a study as JSON, TREC files and a report."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from likewise.evaluation.report import render
from likewise.evaluation.results import Study, Table
from likewise.exchange import files


def write(study: Study, folder: Path) -> Path:
    """Returns the report's path."""
    results = {
        "title": study.title,
        "method": study.method,
        "finding": study.finding.strip(),
        "settings": study.settings,
        "tables": {
            table.title: {
                system: {name: cell._asdict() for name, cell in cells.items()}
                for system, cells in table.cells().items()
            }
            for table in study.tables
        },
        "plots": [asdict(plot) for plot in study.plots],
    }
    _save(folder / "results.json", json.dumps(results, indent=1, default=list))
    documents = [quote(name, errors="surrogateescape") for name in study.gallery.names]
    for table in (table for table in study.tables if table.runs):
        _write_trec(table, documents, folder / slug(table.title))
    _save(folder / "report.html", render(study))
    return folder / "report.html"


def slug(title: str) -> str:
    spelled = title.lower().translate(
        str.maketrans({"α": "alpha", "β": "beta", "₁": "1", "₂": "2"})
    )
    return re.sub(r"[^a-z0-9]+", "-", spelled).strip("-")


def _write_trec(table: Table, documents: list[str], folder: Path) -> None:
    judged = (f"{q} 0 {documents[row]} 1\n" for q, rows in table.wanted.items() for row in rows)
    _save(folder / "qrels.txt", "".join(judged))
    for system, run in table.runs.items():
        tag = slug(system)
        lines = (
            f"{query} Q0 {documents[row]} {rank} {len(rows) - rank + 1} {tag}\n"
            for query, rows in run.items()
            for rank, row in enumerate(rows.tolist(), 1)
        )
        _save(folder / f"{tag}.run", "".join(lines))


def _save(path: Path, text: str) -> None:
    with files.written(path) as stream:
        stream.write(text.encode(errors="replace"))
