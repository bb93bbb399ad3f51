"""Add a file of searches and visits to the log, all or nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from likewise.common import limits
from likewise.errors import LikewiseError, NotFoundError
from likewise.exchange import files
from likewise.exchange.files import on_line
from likewise.exchange.log.fits import as_fit
from likewise.exchange.log.formats import read_lines
from likewise.exchange.log.lines import LogLine, checked_line
from likewise.exchange.log.visits import VisitReader
from likewise.exchange.record_visits import by_ids
from likewise.records.audits import LoggedAudit
from likewise.records.log import Example, Mark, check_count
from likewise.store import Store, names
from likewise.store.log import query_keys
from likewise.store.log.fits import Fit, Grounds
from likewise.store.upkeep.merging import Incoming, merge


@dataclass(frozen=True)
class ImportReport:
    #: The searches and marks that were new.
    searches: int
    marks: int
    #: Images that an export names and the collection lacks. Their marks count once they are added.
    awaited: int
    #: Names that match no image: those whose marks were left out on request, and those `waiting`.
    unknown: list[str]
    #: The visits that were new, or had new clicks.
    visits: int
    #: The unknown images in visits. What was said of them counts once they are put.
    waiting: list[str]
    #: How many of the entries about visits were no part of a visit, by the reason.
    left_out: dict[str, int]


#: Gives a search's options as the log is to hold them, or refuses them.
CheckOptions = Callable[[dict[str, object]], dict[str, object]]


def import_log(
    store: Store,
    file: files.File,
    check: CheckOptions,
    dry_run: bool,
    skip_unknown: bool,
    service: str | None,
) -> ImportReport:
    text, near = files.read_text(file), files.folder_of(file)
    reader = VisitReader(service)
    try:
        entries = reader.others(read_lines(text))
        incoming, unknown = _read(store, entries, near, check, skip_unknown)
        incoming.visits, waiting = by_ids(store, reader.visits(store), near, paths=True)
        searches, marks, visits = merge(store.database, incoming, dry_run=dry_run)
    except LikewiseError as error:
        raise type(error)(f"{error} Nothing was imported.") from error
    awaited, left_out = len(incoming.awaited), dict(+reader.left_out)
    return ImportReport(searches, marks, awaited, unknown + waiting, visits, waiting, left_out)


def _read(
    store: Store,
    entries: Iterable[tuple[int, object]],
    near: Path | None,
    check: CheckOptions,
    skip_unknown: bool,
) -> tuple[Incoming, list[str]]:
    """What the file holds, by the ids that its images have here; and the names that have none."""
    lines, hashes, state = [], dict[str, str | None](), store.state()
    fits, grounds = list[Fit | None](), dict[str, Grounds]()
    marks, classes = Counter[tuple[str, str | None]](), defaultdict[str, set[str]](set)
    for number, given in entries:
        with on_line(number):
            line = checked_line(given)
            _count(line, marks, classes)
            line.search.options = check(line.search.options)
            for audit in line.audits:
                audit.options = check(audit.options)
            if line.tags and line.search.options.get("tag"):
                raise LikewiseError("A tag cannot be made of a search that another tag filters.")
            fits += [as_fit(line.fit, line.search, state, grounds)] if line.fit else []
        lines.append((number, line))
        hashes |= line.hashes
    ids, awaited = _by_hash(store, hashes)
    named = dict.fromkeys(image for _, line in lines for image in line.images)
    ids |= names.find(store, (name for name in named if name not in ids), near)
    incoming, latest = Incoming(awaited=awaited), dict[tuple[str, str], Mark]()
    for number, line in lines:
        with on_line(number):
            unknown = next((image for image in line.images if image not in ids), None)
            if unknown is not None and not skip_unknown:
                raise NotFoundError(
                    f"No image has the id, path or hash {unknown!r}. "
                    "Index its folder first, or pass --skip-unknown."
                )
            _add(incoming, latest, _renamed(line, ids))
    incoming.fits = {fit.search: fit for fit in fits if fit}
    for search in incoming.searches.values():
        check_count(max(Counter(mark.user for mark in search.history).values(), default=0))
    _separate_tags(incoming)
    return incoming, [name for name in named if name not in ids]


def _count(
    line: LogLine, marks: Counter[tuple[str, str | None]], classes: dict[str, set[str]]
) -> None:
    """Refuse a file at the line where it passes a limit, before any image is looked up."""
    marks.update(keys := [(line.search.id, mark.user) for mark in line.search.history])
    check_count(max(map(marks.__getitem__, keys), default=0))
    for tag, _ in line.tags:
        if tag.labelling and not (tag.deleted or tag.is_labelling):
            classes[tag.labelling].add(tag.search)
            limits.at_most(len(classes[tag.labelling]), limits.CLASSES, "classes")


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


def _renamed(line: LogLine, ids: dict[str, str]) -> LogLine:
    def each(given: Iterable[str]) -> list[str]:
        return [ids.get(name, name) for name in given]

    def example(given: Example) -> Example:
        if isinstance(given, str):
            return ids.get(given, given)
        return given | {"image": example(given["image"])} if "image" in given else given

    def examples(given: list[Example]) -> list[Example]:
        return [example(one) for one in given if isinstance(one, dict) or one in ids]

    def audit(given: LoggedAudit) -> LoggedAudit:
        draws = [draw._replace(image=ids.get(draw.image, draw.image)) for draw in given.draws]
        answers = [one._replace(image=ids[one.image]) for one in given.answers if one.image in ids]
        return replace(given, draws=draws, answers=answers, examples=each(given.examples))

    old = line.search
    history = [mark._replace(image=ids[mark.image]) for mark in old.history if mark.image in ids]
    search = replace(old, like=examples(old.like), unlike=examples(old.unlike), history=history)
    if among := old.options.get("among"):
        search.options = old.options | {"among": each(among)}
    return line._replace(
        search=search,
        audits=list(map(audit, line.audits)),
        tags=[(tag, unreviewed and each(unreviewed)) for tag, unreviewed in line.tags],
        folders={f: {ids.get(i, i): n for i, n in its.items()} for f, its in line.folders.items()},
        stand_ins=[
            (example(e), its._replace(images=each(its.images))) for e, its in line.stand_ins
        ],
    )


def _add(incoming: Incoming, latest: dict[tuple[str, str], Mark], line: LogLine) -> None:
    """A search may be spread over many lines. A mark further down overrules one further up."""
    search = line.search
    first = incoming.searches.setdefault(search.id, replace(search, history=[]))
    for part in ("text", "like", "unlike"):
        mine, theirs = getattr(first, part), getattr(search, part)
        if mine and theirs and mine != theirs:
            raise LikewiseError(f"The search {search.id!r} has another {part!r} further up.")
        setattr(first, part, mine or theirs)
    for mark in search.history:
        above = latest.get(key := (search.id, mark.image), mark._replace(round=0))
        mark = mark._replace(time=max(mark.time, above.time))
        if line.is_plain:
            mark = mark._replace(round=above.round + 1, user=mark.user or first.user)
        latest[key] = mark
        first.history.append(mark)
    if line.is_plain:
        incoming.plain.add(search.id)
    incoming.tags += line.tags
    incoming.audits += line.audits
    incoming.anchors |= {folder: its for folder, its in line.folders.items() if its}
    incoming.stand_ins |= {query_keys.of_example(one): its for one, its in line.stand_ins}


def _separate_tags(incoming: Incoming) -> None:
    """A log from format 3 or before may give a search several names. Each needs its own search."""
    names: dict[str, list[str]] = defaultdict(list)
    given, incoming.tags = incoming.tags, []
    for tag, unreviewed in given:
        if tag.name not in (its := names[tag.search]):
            id_ = f"{tag.search}-{len(its)}" if its else tag.search
            incoming.searches[id_] = replace(incoming.searches[tag.search], id=id_)
            incoming.tags.append((tag._replace(search=id_), unreviewed))
            its.append(tag.name)
