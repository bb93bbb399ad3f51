"""A result for people to read: figures, LaTeX tables, and an HTML page that loads nothing."""

import base64
import io
import json
import shlex
from contextlib import closing
from html import escape
from pathlib import Path
from typing import Any

from likewise.errors import import_extra
from likewise.evaluation.results import Cell, Plot, Result, Table
from likewise.media import thumbnails
from likewise.media.decoder_pool import Decoder

SAMPLE_QUERIES, SAMPLE_HITS = 2, 12
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; text-align: right; border-bottom: 1px solid #ddd }
th:first-child { text-align: left }
small { color: #555 } pre { white-space: pre-wrap }
.plot { width: 34rem; max-width: 100% }
.samples td { padding: 2px; text-align: center; font-size: 11px; border-bottom: 4px solid #b42318 }
.samples td.yes { border-bottom-color: #12804a }
.samples img { width: 60px; height: 45px; object-fit: cover; display: block }
"""
TEX = {sign: "\\" + sign for sign in "&%$#_{}"} | {sign: f"${sign}$" for sign in "<>|"}
TEX |= {"\\": r"$\backslash$", "~": r"\~{}", "^": r"\^{}", "[": "{[}", "*": "{*}", "±": r"$\pm$"}
TEX |= {"α": r"$\alpha$", "β": r"$\beta$", "₁": "$_1$", "₂": "$_2$", "†": r"$^\dagger$"}


def figure(plot: Plot) -> dict[str, bytes]:
    """As SVG and as PDF."""
    page = import_extra("matplotlib.figure", "plots").Figure((6.4, 4), layout="constrained")
    axes = page.subplots()
    for (name, points), marker in zip(plot.dots.items(), "ox", strict=False):
        axes.scatter(*points, s=14, label=name, marker=marker, color="grey")
    for number, (name, points) in enumerate(plot.lines.items()):
        style = "-" if number < 10 else "--"  # the colours come round again after ten
        axes.plot(*points, style, marker=".", label=" " + name.replace("$", r"\$"))
    scale = "log" if plot.log_x else "linear"
    axes.set(title=plot.title, xlabel=plot.x, ylabel=plot.y, xscale=scale)
    page.legend(loc="outside right center", fontsize=8, frameon=False)
    page.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    page.set_layout_engine("none")  # it is laid out now, which takes most of the time
    page.savefig(pdf := io.BytesIO(), format="pdf")
    return {"svg": svg.getvalue(), "pdf": pdf.getvalue()}


def latex(table: Table) -> str:
    """It needs the package booktabs."""

    def shown(cell: Cell | None) -> str:
        is_significant = cell and cell.p_adjusted is not None and cell.p_adjusted < 0.05
        return f"{cell or ''}{'†' if is_significant else ''}"

    rows = [
        [row, *(shown(its.get(m)) for m in table.measures)] for row, its in table.cells().items()
    ]
    escapes = str.maketrans(TEX)
    head, *body = (
        " & ".join(cell.translate(escapes) for cell in row) + r" \\"
        for row in [["", *table.measures], *rows]
    )
    caption = f"{table.title}. {table.caption()}" + " † marks p < 0.05." * table.paired
    lines = [
        rf"\begin{{table*}}\centering\footnotesize\caption{{{caption.translate(escapes)}}}",
        rf"\begin{{tabular}}{{l{'r' * len(table.measures)}}}\toprule",
        rf"{head}\midrule",
        *body,
        r"\bottomrule\end{tabular}\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def html(result: Result, figures: list[bytes], names: list[str], photos: Path | None) -> str:
    parts = [
        f"<!doctype html><html lang=en><meta charset=utf-8><title>{escape(result.title)}</title>",
        f"<style>{STYLE}</style><h1>{escape(result.title)}</h1><p>{escape(result.method)}",
        f"<p><strong>{escape(result.finding)}</strong>",
        *map(_table, result.tables),
        "<h2>Plots</h2>" * bool(figures),
    ]
    for plot, svg in zip(result.plots, figures, strict=False):
        parts.append(f"<img class=plot alt='{escape(plot.title)}' src='{_data('svg+xml', svg)}'>")
    with closing(Decoder()) as decoder:
        ranked = [table for table in result.tables if table.runs]
        parts += [_samples(table, names, photos, decoder) for table in ranked[-1:]]
    if result.settings:
        settings = json.dumps(result.settings, indent=1, default=str)
        parts.append(f"<details><summary>Settings</summary><pre>{escape(settings)}</pre></details>")
    return "\n".join(parts)


def provenance(record: dict[str, Any], folder: Path) -> str:
    call = ", ".join(f"{name}={value!r}" for name, value in record["call"].items())
    again = f"likewise eval rerun {shlex.quote(str(folder))}"
    return (
        f"<h2>This run</h2><p>Likewise {record['likewise']}, with seed {record['call']['seed']}. "
        "run.json lists every package's version. To cite Likewise, see its CITATION.cff."
        f"<pre>likewise.evaluate({escape(call)})</pre><p>To run it again:<pre>{escape(again)}</pre>"
    )


def _table(table: Table) -> str:
    def shown(cell: Cell | None) -> str:
        if cell is None or cell.p_adjusted is None:
            return f"<td>{cell or ''}"
        return f"<td>{cell}<br><small>p = {cell.p_adjusted:.2g}</small>"

    head = "".join(f"<th>{name}" for name in table.measures)
    rows = "".join(
        f"<tr><th>{escape(row)}{''.join(shown(cells.get(name)) for name in table.measures)}"
        for row, cells in table.cells().items()
    )
    title = f"<h2>{escape(table.title)}</h2><p><small>{escape(table.caption())}</small>"
    return f"{title}<table><tr><th>{'Method' if table.paired else 'Group'}{head}{rows}</table>"


def _samples(table: Table, names: list[str], photos: Path | None, decoder: Decoder) -> str:
    def picture(row: int) -> str:
        name = escape(names[row])
        if photos is None:
            return name
        jpeg = thumbnails.render(decoder, photos / names[row], (120, 120))
        return f"<img alt='{name}' title='{name}' src='{_data('jpeg', jpeg)}'>"

    parts = ["<h2>Sample rankings</h2><p>The first queries. A tick marks a wanted image."]
    methods = list(table.runs)
    for name, wanted, example, _ in list(table.queries.values())[:SAMPLE_QUERIES]:
        shown = "" if example is None else picture(example)
        parts.append(f"<table class=samples><caption>{escape(name)} {shown}</caption>")
        for method in dict.fromkeys([*methods[:5], *methods[-4:]]):
            parts.append(f"<tr><th>{escape(method)}")
            parts += [
                f"<td class=yes>{picture(row)} ✓" if row in wanted else f"<td>{picture(row)} ✗"
                for row in table.runs[method][name][:SAMPLE_HITS]
            ]
        parts.append("</table>")
    return "".join(parts)


def _data(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
