"""A list of hits, with what a person needs to know of it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from likewise import limits
from likewise.cli import terminal
from likewise.errors import LikewiseError, NotFoundError
from likewise.messages import counted

if TYPE_CHECKING:
    from likewise import Collection, Hit, Search

ECHOED, CAPTION_SHOWN = 12, 50
_REQUEST = "shows", "without", "writing", "places", "since", "until"


def show(
    c: "Collection",
    search: "Search",
    hits: Sequence["Hit"],
    as_json: bool,
    null: bool,
    sheet: Path | None,
    *,
    of_matches: bool = False,
) -> None:
    """It becomes this user's last list."""
    if not c.read_only:
        search.remember_list(hits)
    write_sheet(c, hits, sheet)
    if as_json:
        keys = "id", "path", "score", "relevance", "box", "time", "caption", "keywords"
        more = "place", "writing"
        listed = [
            {key: getattr(hit, key) for key in keys + more}
            | {"folded": [one.path for one in hit.folded]}
            for hit in hits
        ]
        state = {
            "request": {name: getattr(search.request, name) for name in _REQUEST},
            "found": len(search.entry.yes),
            "remaining": search.remaining._asdict(),
            "nothing_fits": search.nothing_fits,
            "taught": search.taught.users,
            "disputed": list(search.entry.disputed),
        }
        terminal.print_json({"search": search.id, "hits": listed} | state)
        return
    if search.request.pieces:
        terminal.notice(terminal.printable(f"Read as: {search.request}. If not, add --literal."))
    if hits and search.nothing_fits and not of_matches:
        terminal.notice("Nothing fits. These are the nearest misses.")
    print_hits(hits, null)
    if search.taught:
        terminal.notice(str(search.taught))
    if disputed := search.entry.disputed:
        terminal.notice(
            f"People disagree on {counted(len(disputed), 'image')}, and the latest mark counts. "
            f"See: likewise log show {search.id}"
        )
    if proposed := search.proposed:
        terminal.notice(
            f"Model-labelled, and not counted: {counted(len(proposed), 'mark')}. "
            f"If they are right: likewise accept {search.id}"
        )
    if not hits:
        terminal.notice("No matches." if of_matches else "No hits.")
    remaining = "probably no more" if search.nothing_fits else search.remaining
    terminal.notice(f"{len(search.entry.yes):,} found; {remaining}.")
    if search.recorded and search.entry.yes and search.remaining.expected < 1 and not of_matches:
        terminal.notice(f"Take them with: likewise matches {search.id}")
    elif search.recorded and hits:
        terminal.notice(f"Sharpen it with: likewise mark {search.id} --yes '#1' --no '#2'")


def print_hits(hits: Sequence["Hit"], null: bool) -> None:
    """A terminal gets a table, and a pipe gets bare paths."""
    if null or not terminal.is_watched():
        terminal.write_names((hit.path or hit.id for hit in hits), null)
    elif hits:
        rows = [
            (n, "yes" if hit.marked else f"{min(hit.relevance, 0.99):.0%}", hit.id, _where(hit))
            for n, hit in enumerate(hits, 1)
        ]
        terminal.print_table(("#", "relevance", "id", "path"), rows)


def _where(hit: "Hit") -> str:
    when = "" if hit.time is None else f" at {int(hit.time // 60)}:{int(hit.time % 60):02}"
    more = f" (and {len(hit.folded):,} like it)" * bool(hit.folded)
    caption = (
        f'  "{hit.caption[:CAPTION_SHOWN]}{"…" * (len(hit.caption) > CAPTION_SHOWN)}"'
        if hit.caption
        else ""
    )
    return f"{hit.path or ''}{when}{more}{caption}"


def write_sheet(c: "Collection", hits: Sequence["Hit"], file: Path | None) -> None:
    from likewise.exchange.files import written
    from likewise.media import sheets

    if file and hits:
        if file.suffix.lower() not in (".jpg", ".jpeg"):
            raise LikewiseError(f"A sheet is a JPEG, so {file} should end in .jpg.")
        if file.exists() and not sheets.is_sheet(file):
            raise LikewiseError(f"{file} is there already, and is no sheet. Give another name.")
        picture = c.sheet(hits[: limits.ON_A_SHEET])
        with written(file) as stream:
            stream.write(picture)


def named(c: "Collection", shown: Sequence[str], name: str) -> list[str]:
    """An id or a path; or numbers like 1,4-6, which are places in the list that was `shown`."""
    if not re.fullmatch(r"#?\d{1,9}([-,]#?\d{1,9})*", name):
        return [name]
    try:
        return [c.images([name])[0].id]
    except NotFoundError:
        ids: list[str] = []
    for span in name.replace("#", "").split(","):
        places = [int(number) for number in span.split("-")]
        if not 1 <= min(places) <= max(places) <= len(shown):
            raise NotFoundError(f"{span} is neither an id nor in the last list of {len(shown)}.")
        ids += shown[min(places) - 1 : max(places)]
    return ids


def echo(c: "Collection", answers: dict[str, list[str]]) -> None:
    """Say which images got which answer, since a number can be mistyped."""
    for verdict, names in answers.items():
        paths = {i.id: i.paths[0] for i in c.images(names[:ECHOED], skip_unknown=True) if i.paths}
        for name in names[:ECHOED]:
            terminal.notice(f"{verdict}: {terminal.printable(paths.get(name, name))}")
        if len(names) > ECHOED:
            terminal.notice(f"{verdict}: {counted(len(names) - ECHOED, 'more image')}")
