"""Another engine's results: read as lines, JSON or a TREC run, and written back the same way."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from likewise.common import limits
from likewise.errors import LikewiseError, import_extra
from likewise.exchange import files, tables
from likewise.media.formats import SUFFIXES, suffix

#: Takes names in the engine's order, and gives their positions in the new order.
Reorder = Callable[[list[str]], list[int]]
#: Whether a name is that of an image or a file. This settles what a list's own shape cannot.
Known = Callable[[str], bool]
#: The lines above the items, and each item's text and name.
_Listed = tuple[list[str], list[tuple[str, str]]]

#: The first of these that an item has is its name. Beside a path, an id is the other engine's.
NAME_KEYS = "path", "file", "filename", "image", "docno", "id"
PARQUET_ROWS_AT_ONCE = 1000
LIST_KEYS = "hits", "results", "items", "images"
#: A bracket alone is not enough to tell JSON, since a file may be called "[1] photo.jpg".
_JSON_START = re.compile(r'\[\s*(["{\]]|(\[\s*)+(["{\]]|$)|\d+\s*[,\]]\s*[\d"]|\d+\s*\]$)|\{\s*"')
#: The second field is an iteration, which trec_eval ignores, as it does any field after the sixth.
_RUN_LINE = re.compile(
    r"(\S+)\s+((?:Q|iter)?\d{1,2})\s+(.+?)\s+(\d+)\s+([-+]?[\d.]+(?:e[-+]?\d+)?)\s+(\S+)(?:\s.*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class RunLine:
    query: str
    name: str
    rank: int
    score: float
    tag: str


def reordered(text: str, reorder: Reorder, known: Known = lambda _: False) -> str:
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if not lines:
        return ""
    if len(lines) > 1 and all(line.startswith("{") and line.endswith("}") for line in lines):
        names = [_name(files.parse_json(line)) for line in lines]
    elif _JSON_START.match(text.strip()):
        return _reordered_json(files.parse_json(text), reorder)
    elif any(_RUN_LINE.fullmatch(line) and suffix(line) not in SUFFIXES for line in lines[:3]):
        return _reordered_run(read_run(text), reorder)
    else:
        return _reordered_lines(text, reorder, known)
    return "".join(f"{lines[place]}\n" for place in reorder(names))


def read(file: files.File) -> str:
    """The text of a list. A Parquet file's is a line of JSON for each row, without its vector."""
    if not ((path := files.path_of(file)) and suffix(path.name) == "parquet"):
        return files.read_text(file)
    arrow, parquet = (import_extra(name, "tables") for name in ("pyarrow", "pyarrow.parquet"))
    try:
        with files.opened(file) as stream:
            source = parquet.ParquetFile(stream)
            columns = [name for name in source.schema_arrow.names if name != "vector"]
            lines = io.StringIO()
            for batch in source.iter_batches(PARQUET_ROWS_AT_ONCE, columns=columns):
                lines.writelines(f"{json.dumps(row, default=str)}\n" for row in batch.to_pylist())
                limits.at_most(lines.tell(), limits.TABLE_BYTES, "bytes in a list")
    except arrow.ArrowException as error:
        raise LikewiseError(f"{file} is not a sound Parquet file.") from error
    return lines.getvalue()


def each(text: str, known: Known) -> list[list[str]]:
    """The names of each list in a text of any format. Only a TREC run has several."""
    found: list[list[str]] = []

    def keep(some: list[str]) -> list[int]:
        found.append(some)
        return []

    reordered(text, keep, known)
    return found


def names(text: str, known: Known) -> list[str]:
    return [name for some in each(text, known) for name in some]


def read_run(text: str) -> dict[str, list[RunLine]]:
    """Each query's lines, best first: by score, as trec_eval reads them, and then by rank."""
    run = defaultdict(list)
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#"):
            match = _RUN_LINE.fullmatch(line)
            if match is None or match[5].count(".") > 1 or match[5].strip("+-") == ".":
                raise LikewiseError(
                    f"Line {number}: a TREC run's line is `query Q0 image rank score tag`."
                )
            run[match[1]].append(
                RunLine(match[1], match[3], int(match[4]), float(match[5]), match[6])
            )
    return {
        query: sorted(theirs, key=lambda line: (-line.score, line.rank))
        for query, theirs in run.items()
    }


def queries_of_run(run: str, topics: str) -> list[str]:
    """The words of each of a run's queries, from lines that have an id and then those."""
    pairs = (
        re.match(r'"?([^\s",;:|]+)"?[\s,;:|]+(.*)', line.strip()) for line in topics.split("\n")
    )
    words = {
        pair[1]: pair[2].split("\t")[0].strip(f'{tables.SEPARATORS}" ') for pair in pairs if pair
    }
    queries = list(read_run(run))
    if lacking := [query for query in queries if not words.get(query)]:
        raise LikewiseError(f"The topics have no words for the query {lacking[0]!r}.")
    return [words[query] for query in queries]


def _reordered_run(run: dict[str, list[RunLine]], reorder: Reorder) -> str:
    return "".join(
        f"{query} Q0 {lines[place].name} {rank} {len(lines) - rank + 1} {lines[place].tag}\n"
        for query, lines in run.items()
        for rank, place in enumerate(reorder([line.name for line in lines]), 1)
    )


def _reordered_lines(text: str, reorder: Reorder, known: Known) -> str:
    """One name on each line, or a table with a column of names. What is above the rows stays."""
    above, rows = _table(text, known) or _column(text, known)
    above += [line for line, _ in rows if line.startswith("# ")]
    rows = [row for row in rows if not row[0].startswith("# ")]
    lines = above + [rows[place][0] for place in reorder([name for _, name in rows])]
    return "".join(f"{line}\n" for line in lines if line.strip(f"{tables.SEPARATORS} "))


def _table(text: str, known: Known) -> _Listed | None:
    """It starts at a header that names its column of names, or else at a row that holds a name."""
    lines = text.split("\n")
    for start, separator, cells in tables.openings(lines):
        if known(lines[start].strip()):
            return None
        if len(cells) < 2:
            continue
        keys, named = [cell.lower() for cell in cells], list(filter(known, cells))
        key = next((key for key in NAME_KEYS if key in keys), None)
        if key and not named and SUFFIXES.isdisjoint(map(suffix, cells)):
            column, start = keys.index(key), start + 1
        elif named:
            named = [name for name in named if suffix(name) in SUFFIXES][:1] or named
            if len(set(named)) > 1:
                raise LikewiseError(
                    f"Line {start + 1}: several cells name an image. Head one column `id`."
                )
            column = cells.index(named[0])
            # A row above whose file is missing is still a row.
            while start and _is_row(tables.cells(lines[start - 1], separator), column):
                start -= 1
        else:
            continue
        rows = tables.rows(lines, start, separator, len(cells))
        spare = keys.index("id") if "id" in keys else column  # a vector has no path
        return lines[:start], [(row.text, row.cells[column] or row.cells[spare]) for row in rows]
    for number, line in enumerate(lines[tables.TITLE_LINES + 1 :], tables.TITLE_LINES + 1):
        if len(cells := re.split(f"[{tables.SEPARATORS}]", line.lower())) > 1:
            is_header = any(cell.strip('" ') in NAME_KEYS for cell in cells) and not known(line)
            limits.at_most(number * is_header, tables.TITLE_LINES, "lines above a table's header")
    return None


def _is_row(cells: list[str], column: int) -> bool:
    return len(cells) > column and suffix(cells[column]) in SUFFIXES


def _column(text: str, known: Known) -> _Listed:
    """A spreadsheet may quote a name, which may then span lines, or pad a row with empty cells."""
    lines = [line.strip() for line in re.findall(r'^"(?:[^"]|"")*"[,;\t| ]*$|^.+', text, re.M)]
    rows = [(line, name) for line in lines if (name := line.rstrip(tables.SEPARATORS))]
    rows = [(line, tables.cells(n, ",")[0] if n[0] == n[-1] == '"' else n) for line, n in rows]
    # A heading stands first, or below a title. Further down, it is an item's name.
    for start, (_, name) in enumerate(rows[:2], 1):
        if known(name):
            break
        if name.lower() in NAME_KEYS:
            return [line for line, _ in rows[:start]], rows[start:]
    return [], rows


def _reordered_json(document: object, reorder: Reorder) -> str:
    items = document
    if isinstance(document, dict):
        items = next((document[key] for key in document if key.lower() in LIST_KEYS), [document])
    if not isinstance(items, list):
        raise LikewiseError(f"The JSON must be a list, or hold one in {' or '.join(LIST_KEYS)}.")
    items[:] = [items[place] for place in reorder([_name(item) for item in items])]
    return json.dumps(document) + "\n"


def _name(item: object) -> str:
    if isinstance(item, dict):
        values = {key.lower(): value for key, value in item.items() if value is not None}
        item = next((values[key] for key in NAME_KEYS if key in values), item)
    if not isinstance(item, str | int):
        raise LikewiseError(f"An item must be a name, or have one of: {', '.join(NAME_KEYS)}.")
    return str(item)
