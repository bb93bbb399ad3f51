"""Print hits in the terminal, and turn the numbers that a user types back into ids."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from likewise.cli import terminal
from likewise.cli.sheets import write_sheet
from likewise.common import limits
from likewise.common.messages import counted
from likewise.errors import NotFoundError

if TYPE_CHECKING:
    from likewise import Collection, Hit, Search

#: How many images of each answer are named back to the user.
ECHOED = 12
CAPTION_CHARACTERS = 50
_HIT_KEYS = "id", "path", "score", "relevance", "box", "time"
_DESCRIBING_KEYS = "caption", "keywords", "place", "writing"
_REQUEST_KEYS = "shows", "without", "writing", "places", "folders", "since", "until"


def show(
    c: "Collection",
    search: "Search",
    hits: Sequence["Hit"],
    as_json: bool,
    null: bool,
    sheet: Path | None,
    *,
    of_matches: bool = False,
    asks: bool = False,
) -> None:
    """Print the hits, and store them as the list by whose numbers this user can mark.

    If it `asks`, the borderline images continue that list, wherever they can be seen.
    """
    is_table = terminal.is_terminal() and not null
    borderline = search.borderline() if asks and hits and (is_table or as_json or sheet) else []
    if not c.read_only:
        search.remember_list([*hits, *borderline])
    write_sheet(c, [*hits, *borderline], sheet)
    if as_json:
        terminal.print_json(_as_json(search, hits, borderline))
        return
    if pieces := search.request.pieces:
        one = f"--as-words {terminal.quoted(pieces[0].typed)}"
        terminal.notice(f"Read as: {search.request}. If not, add {one} or --literal.")
    if search.filtered_out:
        terminal.notice(str(search.filtered_out))
    if hits and search.nothing_fits and not of_matches:
        terminal.notice("Nothing fits. These are the nearest misses.")
    print_hits(hits, null)
    first = len(hits) + 1
    if borderline and is_table:
        terminal.notice("Is this what you mean? A yes or a no on these settles the border.")
        print_hits(borderline, null, first)
    elif borderline and first <= limits.ON_A_SHEET:
        terminal.notice(f"From {first} on, the sheet shows the border. Is that what you mean?")
    _tell_of_other_marks(search)
    if not (hits or search.filtered_out):
        terminal.notice("No matches." if of_matches else "No hits.")
    if line := _how_many(search):
        terminal.notice(line)
    if search.recorded and search.entry.yes and search.remaining.expected < 1 and not of_matches:
        terminal.notice(f"Take them with: likewise matches {search.id}")
    elif search.recorded and hits:
        n = first if len(borderline) > 1 else 1
        terminal.notice(f"Sharpen it with: likewise mark {search.id} --yes '#{n}' --no '#{n + 1}'")


def _as_json(
    search: "Search", hits: Sequence["Hit"], borderline: Sequence["Hit"]
) -> dict[str, object]:
    from likewise.records import fields

    def plain(hit: "Hit") -> dict[str, object]:
        more = {"folded": [one.path for one in hit.folded], "fields": fields.plain(hit.fields)}
        return {key: getattr(hit, key) for key in _HIT_KEYS + _DESCRIBING_KEYS} | more

    return {
        "search": search.id,
        "hits": list(map(plain, hits)),
        "borderline": list(map(plain, borderline)),
        "request": {key: getattr(search.request, key) for key in _REQUEST_KEYS},
        "found": len(search.entry.yes),
        "remaining": search.remaining._asdict(),
        "nothing_fits": search.nothing_fits,
        "filtered_out": search.filtered_out and search.filtered_out._asdict(),
        "taught": search.taught.users,
        "disputed": list(search.entry.disputed),
        "unknown": search.unknown,
    }


def _tell_of_other_marks(search: "Search") -> None:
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


def _how_many(search: "Search") -> str | None:
    """Before the first yes there is nothing for "more" to count from, so it gives the total."""
    if found := len(search.entry.yes):
        remaining = "probably no more" if search.nothing_fits else search.remaining
        return f"{found:,} found; {remaining}."
    if search.nothing_fits:  # which has been said
        return None
    _, low, high = search.remaining
    if search.remaining.is_vague:
        sure = f"At least {counted(low, 'image')} {'fits' if low == 1 else 'fit'}"
        return f"{sure if low else 'Some images probably fit'}. A few marks will settle how many."
    if low < high:
        return f"About {low:,} to {counted(high, 'image')} may fit."
    return f"{counted(high, 'image')} {'fits' if high == 1 else 'fit'}." if high else None


def print_hits(hits: Sequence["Hit"], null: bool, first: int = 1) -> None:
    """A terminal gets a table, and a pipe gets bare paths."""
    if null or not terminal.is_terminal():
        terminal.write_names((hit.path or hit.id for hit in hits), null)
    elif hits:
        rows = [
            (n, "yes" if hit.marked else f"{min(hit.relevance, 0.99):.0%}", hit.id, _where(hit))
            for n, hit in enumerate(hits, first)
        ]
        terminal.print_table(("#", "relevance", "id", "path"), rows)


def _where(hit: "Hit") -> str:
    when = "" if hit.time is None else f" at {int(hit.time // 60)}:{int(hit.time % 60):02}"
    more = f" (and {len(hit.folded):,} like it)" * bool(hit.folded)
    caption = hit.caption or ""
    if len(caption) > CAPTION_CHARACTERS:
        caption = f"{caption[:CAPTION_CHARACTERS]}…"
    return f"{hit.path or ''}{when}{more}" + (f'  "{caption}"' if caption else "")


def resolve(c: "Collection", shown: Sequence[str], names: Sequence[str]) -> list[str]:
    """Ids and paths stay. Numbers like 1,4-6 become the ids at those places in `shown`."""
    images: list[str] = []
    for name in names:
        are_places = re.fullmatch(r"#?\d{1,9}([-,]#?\d{1,9})*", name) and (
            "#" in name or not c.images([name], skip_unknown=True)
        )
        images += _at_places(shown, name) if are_places else [name]
    return images


def _at_places(shown: Sequence[str], numbers: str) -> list[str]:
    ids: list[str] = []
    for span in numbers.replace("#", "").split(","):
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
