"""Labellings. Each is a row among the tags, and so is each of its classes, as "fruit/lemon"."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from likewise.common import limits
from likewise.common.messages import NONE_OF_THESE
from likewise.errors import LikewiseError, NotFoundError
from likewise.records.labellings import LabelRound, LoggedLabelling, own_name
from likewise.records.log import LoggedSearch, TagInfo, key
from likewise.store.databases.base import Database
from likewise.store.log import fits, label_marks, searches, tags
from likewise.store.log.fits import Fit
from likewise.store.schema import tags as table
from likewise.store.state import State, read_state


class LabellingStore:
    """Where a change is made `by` a user, it is refused unless that user made the labelling."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[TagInfo]:
        with self._database.read() as connection:
            return tags.where(connection, tags.LIVE & tags.IS_LABELLING)

    def find(self, name: str) -> TagInfo | None:
        """By its name or its id."""
        is_text = isinstance(name, str) and limits.is_text(name)
        with self._database.read() as connection:
            found = tags.named(connection, name) or (is_text and tags.with_id(connection, name))
        return found if found and found.is_labelling and not found.deleted else None

    def get(
        self, id_: str, images: Iterable[str] | None = None, *, even_if_deleted: bool = False
    ) -> LoggedLabelling:
        """With all its marks, or with those on some `images`."""
        with self._database.read() as connection:
            return (label_marks.read if even_if_deleted else _live)(connection, id_, images)

    def classes(self, id_: str) -> dict[str, str]:
        """The name of each, by its id. A deleted labelling has none."""
        with self._database.read() as connection:
            head, family = label_marks.family(connection, id_)
        return LoggedLabelling(head, family, {}).names if head else {}

    def create(
        self,
        name: str,
        head: LoggedSearch,
        classes: Mapping[str, LoggedSearch],
        fit: tuple[Fit, State] | None,
    ) -> None:
        """The `fit` comes with the state that it was taken in."""
        with self._database.write() as connection:
            self._put(connection, tags.checked_name(name), head, head.id)
            self._add(connection, head.id, classes)
            if fit and fits.is_unchanged(read_state(connection), fit[1]):
                fits.put(connection, fit[0])

    def add(self, id_: str, classes: Mapping[str, LoggedSearch]) -> None:
        with self._database.write() as connection:
            self._add(connection, id_, classes)

    def _add(self, connection: Connection, id_: str, classes: Mapping[str, LoggedSearch]) -> None:
        labelling = _live(connection, id_)
        limits.at_most(len(labelling.names) + len(classes), limits.CLASSES, "classes")
        # Classes are listed by their times, so each gets a later one than the class before it.
        latest = max([time.time(), *(tag.time for tag in labelling.tags)])
        for place, (name, search) in enumerate(classes.items(), 1):
            in_order = replace(search, time=latest + 1e-6 * place)
            self._put(connection, tag_name(labelling.head.name, name), in_order, id_)

    def _put(self, connection: Connection, name: str, search: LoggedSearch, head: str) -> None:
        tags.check_free(connection, name)
        searches.add(self._database, connection, search)
        tag = TagInfo(name, search.id, search.time, search.time, labelling=head)
        tags.put(connection, tag._replace(reviewed=read_state(connection).rows))

    def label(
        self, id_: str, given: Mapping[str, str], user: str | None, when: float | None = None
    ) -> None:
        """Give each image a class, by the class's id."""
        self.give(id_, LabelRound(given, user, when), {})

    def give(self, id_: str, given: LabelRound, new: Mapping[str, LoggedSearch]) -> float:
        """Store a round whose classes are names or ids, and return its time.

        Those of the `new` classes that the labelling lacks are added first.
        """
        with self._database.write() as connection:
            has = {*map(key, _live(connection, id_).names.values())} if new else set()
            if lacking := {name: search for name, search in new.items() if key(name) not in has}:
                self._add(connection, id_, lacking)
            labelling = _live(connection, id_, given.images)
            return label_marks.give(self._database, connection, labelling, _by_id(labelling, given))

    def undo(
        self,
        id_: str,
        images: Sequence[str],
        user: str | None,
        given: float | None,
        when: float | None,
    ) -> int:
        with self._database.write() as connection:
            labelling = _live(connection, id_, images)
            return label_marks.undo(
                self._database, connection, labelling, images, user, given, when
            )

    def rename(self, id_: str, name: str, by: str | None) -> None:
        with self._database.write() as connection:
            labelling = _live(connection, id_)
            tags.rename(connection, labelling.head, name := tags.checked_name(name), by)
            for tag in labelling.tags:
                tags.rename(connection, tag, tag_name(name, own_name(labelling.head, tag)), None)

    def rename_class(self, id_: str, class_: str, name: str, by: str | None) -> None:
        with self._database.write() as connection:
            head = _changeable(connection, id_, by).head
            tags.rename(connection, tags.live(connection, class_), tag_name(head.name, name), None)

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


def _live(connection: Connection, id_: str, images: Iterable[str] | None = ()) -> LoggedLabelling:
    if (labelling := label_marks.read(connection, id_, images)).head.deleted:
        raise NotFoundError(label_marks.DELETED)
    return labelling


def _by_id(labelling: LoggedLabelling, given: LabelRound) -> LabelRound:
    """A label that was held up still goes to a class that has been removed in the meantime."""
    ids = {name: labelling.id_of(name) for name in {*given.labels.values(), *given.denied.values()}}
    when, named = given.when or time.time(), {*ids.values()} - labelling.owners.keys()
    if any(tag.search in named and (tag.deleted or 0) <= when for tag in labelling.tags):
        raise NotFoundError("That class has been removed. Nothing was labelled.")
    labelled, denied = ({i: ids[n] for i, n in its.items()} for its in (given.labels, given.denied))
    if labelling.id in denied.values():
        raise LikewiseError("An image that is of some class needs that class as its label.")
    for image in (i for i, _ in labelled.items() & denied.items()):
        raise LikewiseError(f"The image {image!r} was both given a class and denied it.")
    for image in {*given.cleared} & {*labelled, *denied, *given.kept}:
        raise LikewiseError(f"The image {image!r} was both labelled and cleared.")
    return given._replace(labels=labelled, denied=denied)


def _changeable(connection: Connection, id_: str, by: str | None) -> LoggedLabelling:
    tags.check_allowed((labelling := _live(connection, id_)).head, by)
    return labelling


def tag_name(labelling: str, name: str) -> str:
    if key(name := tags.checked_name(name)) == NONE_OF_THESE:
        raise LikewiseError(f"Every labelling has {name!r} already. Choose another name.")
    return tags.checked_name(f"{labelling}/{name}")
