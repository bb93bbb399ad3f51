"""The folders that filters name. Each is known by some of its images, in case it moves."""

import os
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

from sqlalchemy import Connection, Text, cast, select

from likewise.records.log import new_id
from likewise.store.databases.base import Database, among
from likewise.store.library.files import under
from likewise.store.schema import files, fits, folders, origins, searches

ANCHORS = 25
#: For some images of a folder, how many folders lie between it and their file.
Anchors = dict[str, int]
_ALL = select(folders)


def named_in(options: Mapping[str, object]) -> list[str]:
    given = options.get("folder")
    return [one for one in (given if isinstance(given, list) else [given]) if isinstance(one, str)]


def watch(connection: Connection, options: Iterable[Mapping[str, object]]) -> None:
    watch_paths(connection, (folder for one in options for folder in named_in(one)))


def watch_paths(connection: Connection, named: Iterable[str]) -> None:
    paths = {*map(os.fsencode, named)}
    if paths := paths - {row.path for row in among(connection, _ALL, folders.c.path, paths)}:
        connection.execute(folders.insert(), [{"path": path, "anchors": {}} for path in paths])


def anchor(connection: Connection, found: Mapping[str, Anchors]) -> None:
    for folder, anchors in found.items():
        this = folders.c.path == os.fsencode(folder)
        connection.execute(folders.update().where(this), {"anchors": anchors})


class FolderStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def watched(self) -> dict[str, Anchors]:
        with self._database.read() as connection:
            return {os.fsdecode(path): anchors for path, anchors in connection.execute(_ALL)}

    def anchors(self, folder: str) -> Anchors:
        """From the files that are on record there. Ids are hashes, so this is a fair draw."""
        query = select(files.c.image, files.c.path).where(under(folder))
        with self._database.read() as connection:
            found = connection.execute(query.order_by(files.c.missing, "image").limit(ANCHORS))
            return {
                image: len(Path(os.fsdecode(path)).relative_to(folder).parts) - 1
                for image, path in found
            }

    def keep(self, found: Mapping[str, Anchors]) -> None:
        with self._database.write() as connection:
            anchor(connection, found)

    def left(self) -> dict[str, Anchors]:
        """The folders from which a filter has followed its images elsewhere."""
        with self._database.read() as connection:
            lists = connection.scalars(select(origins.c.places))
            left = {origin for places in lists for origin, now in places if origin != now}
        return {folder: its for folder, its in self.watched().items() if folder in left}

    def move(self, moves: Mapping[str, str], back: Container[str]) -> list[tuple[str, str]]:
        """Have each filter follow these moves, or return to a folder of its own that is `back`.

        Gives the changes that this made, each from one folder to another.
        """
        changes, kept = set[tuple[str, str]](), {}
        with self._database.write() as connection:
            known = {(r.search, r.is_typed): r.places for r in connection.execute(select(origins))}

            def followed(key: tuple[str, bool], old: list[str]) -> list[str]:
                places = known.get(key, [])
                if {now for _, now in places} != {*old}:  # its user has named others since
                    places = [(folder, folder) for folder in old]
                new = [(one, one if one in back else moves.get(now, now)) for one, now in places]
                changes.update((a, b) for (_, a), (_, b) in zip(places, new, strict=True) if a != b)
                if any(origin != now for origin, now in new):
                    kept[key] = new
                return list(dict.fromkeys(now for _, now in new))

            filtered = cast(searches.c.options, Text).contains('"folder"')
            for row in connection.execute(
                select(*searches.c["id", "options"]).where(filtered)
            ).all():
                if (new := followed((row.id, False), old := named_in(row.options))) != old:
                    options = row.options | {"folder": new[0] if len(new) == 1 else new}
                    connection.execute(searches.update().filter_by(id=row.id), {"options": options})
            typed = connection.execute(select(*fits.c["search", "is_earlier", "about"])).all()
            for id_, is_earlier, about in typed:
                if (
                    new := followed((id_, True), old := about["request"].get("folders", []))
                ) != old:
                    about["request"]["folders"] = new
                    this = fits.update().filter_by(search=id_, is_earlier=is_earlier)
                    connection.execute(this, {"about": about, "token": new_id()})
            connection.execute(origins.delete())
            rows = [{"search": s, "is_typed": t, "places": its} for (s, t), its in kept.items()]
            self._database.insert(connection, origins, rows)
            watch_paths(connection, (new for _, new in changes))
        return sorted(changes)
