"""The folders that filters name. Each is known by some of its images, in case it moves."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from sqlalchemy import Connection, select

from likewise.logged import new_id
from likewise.store.database import Database, among, delete
from likewise.store.files import under
from likewise.store.schema import files, fits, folders, searches

ANCHORS = 25
#: For some images of a folder, how many folders lie between it and their file.
Anchors = dict[str, int]
_ALL = select(folders)


def named_in(options: Mapping[str, object]) -> list[str]:
    given = options.get("folder")
    return [one for one in (given if isinstance(given, list) else [given]) if isinstance(one, str)]


def watch(
    database: Database, connection: Connection, options: Iterable[Mapping[str, object]]
) -> None:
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

    def move(self, moves: Mapping[str, str]) -> None:
        """Have every search and tag that names one of these folders name its new place."""
        with self._database.write() as connection:
            changed = {}
            for id_, options in connection.execute(select(searches.c.id, searches.c.options)):
                if moves.keys() & (old := named_in(options)):
                    new = list(dict.fromkeys(moves.get(folder, folder) for folder in old))
                    changed[id_] = options | {"folder": new[0] if len(new) == 1 else new}
            for id_, options in changed.items():
                connection.execute(searches.update().filter_by(id=id_), {"options": options})
            delete(connection, folders.c.path, map(os.fsencode, moves))
            watch_paths(connection, moves.values())
            typed = connection.execute(select(*fits.c["search", "is_earlier", "about"])).all()
            for id_, is_earlier, about in typed:
                if moves.keys() & (old := about["request"].get("folders", ())):
                    about["request"]["folders"] = [moves.get(folder, folder) for folder in old]
                    this = fits.update().filter_by(search=id_, is_earlier=is_earlier)
                    connection.execute(this, {"about": about, "token": new_id()})
