"""Labellings. Each is a row among the tags, and so is each of its classes, as "fruit/lemon"."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from likewise import limits
from likewise.errors import LikewiseError, NotFoundError
from likewise.labelled import LoggedLabelling
from likewise.logged import LoggedSearch, TagInfo, key
from likewise.messages import NONE_OF_THESE
from likewise.store import marks, searches, tags
from likewise.store.database import Database
from likewise.store.schema import tags as table
from likewise.store.state import read_state


class LabellingStore:
    """Where a change is made `by` a user, it is refused unless that user made the labelling."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[TagInfo]:
        with self._database.read() as connection:
            return tags.where(connection, tags.LIVE & tags.IS_LABELLING)

    def find(self, name: str) -> TagInfo | None:
        with self._database.read() as connection:
            found = tags.named(connection, name)
        return found if found and found.is_labelling else None

    def get(self, id_: str) -> LoggedLabelling:
        with self._database.read() as connection:
            return _one(connection, id_)

    def create(self, name: str, head: LoggedSearch, classes: Mapping[str, LoggedSearch]) -> None:
        with self._database.write() as connection:
            self._put(connection, tags.checked_name(name), head, head.id)
            self._add(connection, head.id, classes)

    def add(self, id_: str, classes: Mapping[str, LoggedSearch]) -> None:
        with self._database.write() as connection:
            self._add(connection, id_, classes)

    def _add(self, connection: Connection, id_: str, classes: Mapping[str, LoggedSearch]) -> None:
        labelling = _one(connection, id_)
        limits.at_most(len(labelling.names) + len(classes), limits.CLASSES, "classes")
        # Classes are listed by their times, so each gets a later one than the class before it.
        latest = max([time.time(), *(tag.time for tag in labelling.tags)])
        for place, (name, search) in enumerate(classes.items(), 1):
            in_order = replace(search, time=latest + 1e-6 * place)
            self._put(connection, _tag_name(labelling.head.name, name), in_order, id_)

    def _put(self, connection: Connection, name: str, search: LoggedSearch, head: str) -> None:
        tags.check_free(connection, name)
        searches.add(self._database, connection, search)
        tag = TagInfo(name, search.id, search.time, search.time, labelling=head)
        tags.put(connection, tag._replace(reviewed=read_state(connection).rows))

    def label(self, id_: str, labels: Mapping[str, str | None], user: str | None) -> None:
        """Give each image a class, by the class's id. None takes the user's label back."""
        with self._database.write() as connection:
            labelling = _one(connection, id_)
            if not labelling.owners.keys() >= {*labels.values()} - {None}:
                raise NotFoundError("That class has been removed. Nothing was labelled.")
            self._label(connection, labelling, labels, user)

    def label_by_name(
        self, id_: str, labels: Iterable[tuple[str, str | None]], user: str | None
    ) -> None:
        """Give each image a class, by the class's name. None is "none of these"."""
        with self._database.write() as connection:
            labelling = _one(connection, id_)
            self._label(connection, labelling, labelling.ids_of(labels), user)

    def label_if_kept(self, id_: str, labels: Mapping[str, str], user: str | None) -> None:
        """As `label`, but it passes over the labels whose classes have been removed."""
        with self._database.write() as connection:
            labelling = _one(connection, id_)
            kept = {image: class_ for image, class_ in labels.items() if class_ in labelling.owners}
            self._label(connection, labelling, kept, user)

    def _label(
        self,
        connection: Connection,
        labelling: LoggedLabelling,
        labels: Mapping[str, str | None],
        user: str | None,
    ) -> None:
        after_merges = {image: id_ and labelling.owners[id_] for image, id_ in labels.items()}
        new = labelling.marks_for(after_merges, user)
        by_search = defaultdict(list)
        for mark in marks.stored(self._database, connection, new):
            by_search[mark.search].append(mark)
        holders = [labelling.searches[id_].holding(held) for id_, held in by_search.items()]
        marks.hold(self._database, connection, holders)

    def rename(self, id_: str, name: str, by: str | None) -> None:
        with self._database.write() as connection:
            labelling = _one(connection, id_)
            tags.rename(connection, labelling.head, name := tags.checked_name(name), by)
            for tag in labelling.tags:
                own = tag.name[len(labelling.head.name) + 1 :]
                tags.rename(connection, tag, _tag_name(name, own), None)

    def rename_class(self, id_: str, class_: str, name: str, by: str | None) -> None:
        with self._database.write() as connection:
            head = _changeable(connection, id_, by).head
            tags.rename(connection, tags.live(connection, class_), _tag_name(head.name, name), None)

    def remove(self, id_: str, classes: Sequence[str], into: str | None, by: str | None) -> None:
        """Set classes aside. If they are merged `into` another, their words and labels go on."""
        with self._database.write() as connection:
            labelling = _changeable(connection, id_, by)
            if not labelling.names.keys() >= {*classes, *filter(None, [into])}:
                raise NotFoundError("That class has been removed.")
            if not labelling.names.keys() - {*classes}:
                raise LikewiseError("A labelling needs a class. Delete the labelling instead.")
            gone = table.update().where(table.c.search.in_(classes))
            connection.execute(gone, {"deleted": time.time(), "merged": into})

    def delete(self, id_: str, by: str | None) -> None:
        with self._database.write() as connection:
            _changeable(connection, id_, by)
            family = table.update().where(table.c.labelling == id_, tags.LIVE)
            connection.execute(family, {"deleted": time.time()})


def _one(connection: Connection, id_: str) -> LoggedLabelling:
    family = {tag.search: tag for tag in tags.where(connection, table.c.labelling == id_)}
    if (head := family.pop(id_, None)) is None or head.deleted:
        raise NotFoundError("That labelling has been deleted.")
    found = {search.id: search for search in searches.several(connection, [id_, *family])}
    return LoggedLabelling(head, sorted(family.values(), key=lambda tag: tag.time), found)


def _changeable(connection: Connection, id_: str, by: str | None) -> LoggedLabelling:
    tags.check_allowed((labelling := _one(connection, id_)).head, by)
    return labelling


def _tag_name(labelling: str, name: str) -> str:
    if key(name := tags.checked_name(name)) == NONE_OF_THESE:
        raise LikewiseError(f"Every labelling has {name!r} already. Choose another name.")
    return tags.checked_name(f"{labelling}/{name}")
