"""Add a file of searches to the log, all or nothing."""

from dataclasses import dataclass, replace
from pathlib import Path

from likewise import limits
from likewise.errors import LikewiseError, NotFoundError
from likewise.exchange import files
from likewise.exchange.log_formats import on_line, read_lines
from likewise.exchange.log_lines import to_search
from likewise.records import Example, LoggedSearch
from likewise.store import Store, names


@dataclass(frozen=True)
class ImportReport:
    #: The searches and marks that were new.
    searches: int
    marks: int
    #: Images that an export names and the collection lacks. Their marks count once they are added.
    awaited: int
    #: Names that match no image, whose marks were left out on request.
    unknown: list[str]


def import_log(store: Store, file: files.File, dry_run: bool, skip_unknown: bool) -> ImportReport:
    text = files.read_text(file)
    try:
        return _import(store, text, files.folder_of(file), dry_run, skip_unknown)
    except LikewiseError as error:
        raise type(error)(f"{error} Nothing was imported.") from error


def _import(
    store: Store, text: str, near: Path | None, dry_run: bool, skip_unknown: bool
) -> ImportReport:
    lines, hashes, tags = [], dict[str, str | None](), []
    for number, line in read_lines(text):
        with on_line(number):
            search, given, its_tags = to_search(line)
        lines.append((number, search))
        hashes |= given
        tags += its_tags
    ids, awaited = _by_hash(store, hashes)
    named = dict.fromkeys(image for _, search in lines for image in search.images)
    ids |= names.find(store, (name for name in named if name not in ids), near)
    merged: dict[str, LoggedSearch] = {}
    rounds: dict[tuple[str, str], int] = {}
    for number, search in lines:
        with on_line(number):
            unknown = next((image for image in search.images if image not in ids), None)
            if unknown is not None and not skip_unknown:
                raise NotFoundError(
                    f"No image has the id, path or hash {unknown!r}. "
                    "Index its folder first, or pass --skip-unknown."
                )
            _merge(merged, rounds, _renamed(search, ids))
    counts = store.searches.merge(list(merged.values()), awaited, tags, dry_run=dry_run)
    return ImportReport(*counts, len(awaited), [name for name in named if name not in ids])


def _by_hash(
    store: Store, hashes: dict[str, str | None]
) -> tuple[dict[str, str], dict[str, str | None]]:
    """The id here of each image that an export describes, and those that are not here yet."""
    by_digest = store.images.ids_of_digests(filter(None, hashes.values()))
    known = store.images.known(hashes)
    ids, awaited = {}, {}
    for name, digest in hashes.items():
        ids[name] = by_digest.get(digest or "", name)
        if digest not in by_digest and name not in known:
            awaited[name] = digest
            by_digest |= {digest: name} if digest else {}
    return ids, awaited


def _renamed(search: LoggedSearch, ids: dict[str, str]) -> LoggedSearch:
    def examples(given: list[Example]) -> list[Example]:
        return [
            ids[e] if isinstance(e, str) else e for e in given if isinstance(e, dict) or e in ids
        ]

    history = [mark._replace(image=ids[mark.image]) for mark in search.history if mark.image in ids]
    return replace(
        search, like=examples(search.like), unlike=examples(search.unlike), history=history
    )


def _merge(
    merged: dict[str, LoggedSearch], rounds: dict[tuple[str, str], int], search: LoggedSearch
) -> None:
    """A search may be spread over many lines. A later mark on an image overrules an earlier."""
    first = merged.setdefault(search.id, replace(search, history=[]))
    for part in ("text", "like", "unlike"):
        mine, theirs = getattr(first, part), getattr(search, part)
        if mine and theirs and mine != theirs:
            raise LikewiseError(f"The search {search.id!r} has another {part!r} further up.")
        setattr(first, part, mine or theirs)
    for mark in search.history:
        key = search.id, mark.image
        rounds[key] = max(mark.round, rounds.get(key, 0) + 1)
        first.history.append(mark._replace(round=rounds[key], user=mark.user or first.user))
    limits.at_most(len(first.history), limits.MARKS_PER_SEARCH, "marks in one search")
