"""What comparing images has found, and what people have said against it."""

from collections.abc import Iterable, Sequence

from sqlalchemy import func, select

from likewise.store.databases.base import Database, among
from likewise.store.schema import compared, copies, files, images, not_copies


class CopyStore:
    """Findings are about rows, whose pictures never change. People's words are about images."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def compared(self) -> set[int]:
        with self._database.read() as connection:
            return set(connection.scalars(select(compared.c.row)))

    def has_begun(self) -> bool:
        with self._database.read() as connection:
            return connection.scalar(select(compared.c.row).limit(1)) is not None

    def add(self, rows: Sequence[int], found: Iterable[tuple[int, int]]) -> None:
        """These rows are done. In each pair, the first holds the second."""
        new = set(found)
        with self._database.write() as connection:
            holders = {holder for holder, _ in new}
            new -= set(map(tuple, among(connection, select(copies), copies.c.holder, holders)))
            done = {row for (row,) in among(connection, select(compared), compared.c.row, rows)}
            self._database.insert(connection, copies, [{"holder": a, "copy": b} for a, b in new])
            self._database.insert(connection, compared, [{"row": r} for r in {*rows} - done])

    def found(self) -> set[tuple[int, int]]:
        with self._database.read() as connection:
            return set(map(tuple, connection.execute(select(copies))))

    def rows_with_several_files(self) -> list[int]:
        query = select(images.c.row).join(files, files.c.image == images.c.id)
        query = query.where(images.c.row.is_not(None), ~files.c.missing).group_by(images.c.row)
        with self._database.read() as connection:
            return list(connection.scalars(query.having(func.count() > 1)))

    def denied(self) -> set[tuple[str, str]]:
        """The ids of the images that are not copies of each other, both ways round."""
        with self._database.read() as connection:
            pairs = set(map(tuple, connection.execute(select(not_copies))))
        return pairs | {(second, first) for first, second in pairs}

    def deny(self, image: str, others: Iterable[str]) -> None:
        with self._database.write() as connection:
            known = connection.scalars(select(not_copies.c.other).filter_by(image=image))
            new = [{"image": image, "other": other} for other in {*others} - {*known}]
            self._database.insert(connection, not_copies, new)

    def allow(self, image: str) -> int:
        """Take back what was said of an image, and count the others that this concerns."""
        with self._database.write() as connection:
            its = (not_copies.c.image == image) | (not_copies.c.other == image)
            return connection.execute(not_copies.delete().where(its)).rowcount
