"""Add another log to this one. What is here already is never changed."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, true

from likewise.common import limits
from likewise.errors import LikewiseError
from likewise.records.audits import LoggedAudit
from likewise.records.labellings import faults, own_name
from likewise.records.log import LoggedSearch, Mark, Substitute, TagInfo, key
from likewise.records.visits import Visit
from likewise.store.databases.base import Database
from likewise.store.library import filter_folders
from likewise.store.log import audits, fits, marks, searches, substitutes, tags, visits
from likewise.store.log.fits import Fit, Grounds
from likewise.store.log.labellings import tag_name
from likewise.store.schema import images
from likewise.store.state import read_state


@dataclass
class Incoming:
    searches: dict[str, LoggedSearch] = field(default_factory=dict)
    #: Those of the searches that came as plain yes and no, without a history.
    plain: set[str] = field(default_factory=set)
    #: Each with the images that it has not reviewed, or None if that may be any.
    tags: list[tuple[TagInfo, list[str] | None]] = field(default_factory=list)
    #: The id and digest of each image that the searches name and the collection lacks.
    awaited: dict[str, str | None] = field(default_factory=dict)
    anchors: dict[str, filter_folders.Anchors] = field(default_factory=dict)
    stand_ins: dict[str, Substitute] = field(default_factory=dict)
    audits: list[LoggedAudit] = field(default_factory=list)
    fits: dict[str, Fit] = field(default_factory=dict)
    visits: list[Visit] = field(default_factory=list)


def merge(database: Database, incoming: Incoming, *, dry_run: bool) -> tuple[int, int, int]:
    """Count the searches, the marks and the visits that are new."""
    with database.read() if dry_run else database.write() as connection:
        stored = {s.id: s for s in searches.several(connection, incoming.searches)}
        new = [search for id_, search in incoming.searches.items() if id_ not in stored]
        given = {
            id_: dict(_identified(_may_add(search, stored.get(id_), id_ in incoming.plain)))
            for id_, search in incoming.searches.items()
        }
        every = {id_: mark for its in given.values() for id_, mark in its.items()}
        known = dict(_identified(marks.made_in(connection, (m.search for m in every.values()))))
        added = {id_: mark for id_, mark in every.items() if id_ not in known}
        named = _new_tags(connection, incoming.tags)
        if dry_run:
            visited = visits.add(database, connection, incoming.visits, dry_run=True)
            return len(new), len(added) + visited.marks, visited.visits

        stubs = [{"id": id_, "digest": digest} for id_, digest in incoming.awaited.items()]
        database.insert(connection, images, stubs)
        searches.insert(database, connection, new)
        known |= zip(added, marks.stored(database, connection, [*added.values()]), strict=True)
        holders = [
            (stored.get(id_) or replace(search, history=[])).holding(known[k] for k in given[id_])
            for id_, search in incoming.searches.items()
        ]
        marks.hold(database, connection, holders)
        visited = visits.add(database, connection, incoming.visits)
        rows = read_state(connection).rows
        for tag, unreviewed in named:
            options = incoming.searches[tag.search].options
            searches.set_options(connection, tag.search, options)
            reviewed = 0 if unreviewed is None else rows
            tags.put(connection, tag._replace(reviewed=reviewed), unreviewed or ())
            if fit := incoming.fits.get(tag.search):
                fits.put(connection, replace(fit, grounds=_as_of_now(connection, fit.grounds)))
        audits.merge(connection, incoming.audits)
        filter_folders.anchor(connection, incoming.anchors)
        there = substitutes.by_key(connection, incoming.stand_ins)
        substitutes.put(database, connection, incoming.stand_ins | there)
    return len(new), len(added) + visited.marks, visited.visits


def _as_of_now(connection: Connection, grounds: Grounds) -> Grounds:
    """An imported model may know any of the marks, so forgetting one of them has to drop it."""
    if grounds.marks is None:
        return grounds
    _, _, _, uses_parts, sample, model = grounds
    return Grounds.of(None, read_state(connection).marks, uses_parts, sample or [], model or b"")


def _identified(given: Iterable[Mark]) -> Iterator[tuple[Hashable, Mark]]:
    """Each mark with a key that it has in any collection."""
    counts = Counter[Hashable]()
    for mark in given:
        said = mark.search, mark.image, mark.user, mark.time, mark.wanted, mark.box
        counts[said] += 1
        yield (said, counts[said]), mark


def _may_add(incoming: LoggedSearch, stored: LoggedSearch | None, is_plain: bool) -> list[Mark]:
    """A plain yes or no has no time of its own, and so never overrules a stored mark."""
    if stored is None:
        return incoming.history
    query = incoming.text, incoming.like
    if any(query) and query != (stored.text, stored.like):
        raise LikewiseError(
            f"The log has a search {stored.id!r} with another query. Give this one a new id."
        )
    rounds = {mark.image: mark.round for mark in stored.history if is_plain}
    return [mark for mark in incoming.history if mark.round > rounds.get(mark.image, -1)]


def _new_tags(
    connection: Connection, given: Sequence[tuple[TagInfo, list[str] | None]]
) -> list[tuple[TagInfo, list[str] | None]]:
    here = {tag.search: tag for tag in tags.where(connection, true())}
    there = {tag.search: tag for tag, _ in given}
    new = [(_placed(tag, here, there), its) for tag, its in given if tag.search not in here]
    every = [*here.values(), *(tag for tag, _ in new)]
    names = Counter(key(tag.name) for tag in every if not tag.deleted)
    for tag, _ in new:
        if not tag.deleted and names[key(tag.name)] > 1:
            raise LikewiseError(f"There is a tag {tag.name!r} already. Rename one of the two.")
    for fault in sorted({*faults(every)} - {*faults([*here.values()])}):
        raise LikewiseError(f"The log is not whole: {fault}.")
    classes = Counter(
        t.labelling for t in every if t.labelling and not (t.deleted or t.is_labelling)
    )
    limits.at_most(max(classes.values(), default=0), limits.CLASSES, "classes")
    return new


def _placed(tag: TagInfo, here: dict[str, TagInfo], there: dict[str, TagInfo]) -> TagInfo:
    """A new class joins its labelling as that is here, where it may be renamed or deleted."""
    id_ = str(tag.labelling)
    if tag.is_labelling or not (tag.labelling and (head := here.get(id_) or there.get(id_))):
        return tag
    name = tag_name(head.name, own_name(there.get(id_, head), tag))
    return tag._replace(name=name, deleted=tag.deleted or head.deleted)
