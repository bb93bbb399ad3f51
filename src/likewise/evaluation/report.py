"""A study as one HTML file, which loads nothing from anywhere."""

import base64
import io
import json
import logging
from contextlib import closing
from html import escape

from likewise.errors import LikewiseError, import_extra
from likewise.evaluation.gallery import Gallery
from likewise.evaluation.results import Cell, Plot, Study, Table
from likewise.media import thumbnails
from likewise.media.decoder import Decoder

SAMPLE_QUERIES, SAMPLE_HITS = 2, 12
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; text-align: right; border-bottom: 1px solid #ddd }
th:first-child { text-align: left }
small { color: #555 }
.plot { width: 34rem; max-width: 100% }
.samples td { padding: 2px; text-align: center; font-size: 11px; border-bottom: 4px solid #b42318 }
.samples td.yes { border-bottom-color: #12804a }
.samples img { width: 60px; height: 45px; object-fit: cover; display: block }
"""

logger = logging.getLogger(__name__)


def render(study: Study) -> str:
    parts = [
        f"<!doctype html><html lang=en><meta charset=utf-8><title>{escape(study.title)}</title>",
        f"<style>{STYLE}</style><h1>{escape(study.title)}</h1><p>{escape(study.method)}",
        f"<p><strong>{escape(study.finding)}</strong>",
        "<p><small>Figures are means in percent, with 95% intervals. p is from a two-sided paired "
        "t test against the first row, over draws where there are several, else queries.</small>",
        *map(_table, study.tables),
    ]
    try:
        parts += ["<h2>Plots</h2>", *map(_plot, study.plots)] if study.plots else []
    except LikewiseError as error:
        logger.warning("The report has no plots. %s", error)
    ranked = [table for table in study.tables if table.runs]
    with closing(Decoder()) as decoder:
        parts += [_samples(study.gallery, table, decoder) for table in ranked[-1:]]
    if study.settings:
        parts.append(f"<h2>Settings</h2><pre>{escape(json.dumps(study.settings, indent=1))}</pre>")
    return "\n".join(parts)


def _table(table: Table) -> str:
    def cell(value: Cell | None) -> str:
        if value is None:
            return "<td>"
        test = "" if value.p is None else f"<br>p = {value.p:.2g}"
        return f"<td>{value.mean:.1f} <small>± {value.margin:.1f}{test}</small>"

    head = "".join(f"<th>{name}" for name in table.measures)
    rows = "".join(
        f"<tr><th>{escape(system)}{''.join(cell(cells.get(name)) for name in table.measures)}"
        for system, cells in table.cells().items()
    )
    return f"<h2>{escape(table.title)}</h2><table><tr><th>System{head}{rows}</table>"


def _plot(plot: Plot) -> str:
    figure = import_extra("matplotlib.figure", "plots").Figure((6.4, 4), layout="constrained")
    axes = figure.subplots()
    for name, points in plot.dots.items():
        axes.scatter(
            *points, s=14, label=name, marker="o" if name == "wanted" else "x", color="grey"
        )
    for name, points in plot.lines.items():
        axes.plot(*points, marker=".", label=name)
    axes.set(
        title=plot.title, xlabel=plot.x, ylabel=plot.y, xscale="log" if plot.log_x else "linear"
    )
    figure.legend(loc="outside right center", fontsize=8, frameon=False)
    figure.savefig(buffer := io.BytesIO(), format="svg", metadata={"Date": None})
    return (
        f"<img class=plot alt='{escape(plot.title)}' src='{_data('svg+xml', buffer.getvalue())}'>"
    )


def _samples(gallery: Gallery, table: Table, decoder: Decoder) -> str:
    def picture(row: int) -> str:
        name = escape(gallery.names[row])
        if gallery.folder is None:
            return name
        jpeg = thumbnails.render(decoder, gallery.folder / gallery.names[row], (120, 120))
        return f"<img alt='{name}' title='{name}' src='{_data('jpeg', jpeg)}'>"

    parts = ["<h2>Sample rankings</h2><p>The first queries. A tick marks a wanted image."]
    systems = list(table.runs)
    for query in list(table.wanted)[:SAMPLE_QUERIES]:
        example = picture(table.examples[query]) if query in table.examples else ""
        parts.append(f"<table class=samples><caption>{escape(query)} {example}</caption>")
        for system in dict.fromkeys([*systems[:5], *systems[-4:]]):
            parts.append(f"<tr><th>{escape(system)}")
            parts += [
                f"<td class=yes>{picture(row)} ✓"
                if row in table.wanted[query]
                else f"<td>{picture(row)} ✗"
                for row in table.runs[system][query][:SAMPLE_HITS]
            ]
        parts.append("</table>")
    return "".join(parts)


def _data(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
