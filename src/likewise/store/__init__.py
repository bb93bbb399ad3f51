"""The database, which is the truth: images, vectors, log, models and users."""

import os
import re
import uuid
from collections.abc import Callable

from likewise.arguments import as_path
from likewise.arrays import Floats
from likewise.errors import LikewiseError, NotFoundError
from likewise.retrieval import Index
from likewise.store import derived, migrations, schema
from likewise.store.audits import AuditStore
from likewise.store.copies import CopyStore
from likewise.store.database import NO_COLLECTION, Database
from likewise.store.descriptions import DescriptionStore
from likewise.store.encoder import EncoderStore
from likewise.store.fields import FieldStore
from likewise.store.files import FileStore
from likewise.store.fits import FitStore
from likewise.store.folders import FolderStore
from likewise.store.images import ImageStore
from likewise.store.items import ItemStore
from likewise.store.labellings import LabellingStore
from likewise.store.lists import ListStore
from likewise.store.models import ModelStore
from likewise.store.moments import MomentStore
from likewise.store.parts import PartStore
from likewise.store.pgvector import MOST_NUMBERS, PgvectorIndex
from likewise.store.postgres import PostgreSQL
from likewise.store.row_records import RowRecordStore
from likewise.store.rows import RowStore
from likewise.store.searches import SearchStore
from likewise.store.sqlite import SQLite
from likewise.store.stand_ins import StandInStore
from likewise.store.state import State, read_state
from likewise.store.tags import TagStore
from likewise.store.users import UserStore
from likewise.store.vectors import VectorStore
from likewise.store.visits import VisitStore
from likewise.store.writing import WritingStore


def connect(place: str | os.PathLike[str], *, create: bool) -> Database:
    if not isinstance(place, str | os.PathLike) or not str(place) or "\0" in str(place):
        raise LikewiseError(f"A collection is a folder or a postgresql:// URL, not {place!r}.")
    if scheme := re.match(r"([a-z][a-z\d+]+):/", str(place), re.IGNORECASE):
        if not scheme[1].lower().startswith("postgres") or not isinstance(place, str):
            raise LikewiseError("A collection is a folder, or a postgresql:// URL given as text.")
        return PostgreSQL(place)
    return SQLite(as_path(place).absolute(), create=create)


class Store:
    def __init__(self, place: str | os.PathLike[str], new_encoder: dict[str, str] | None) -> None:
        """Open a collection. If there is none, make one with `new_encoder`, if that is given."""
        self.database = database = connect(place, create=new_encoder is not None)
        try:
            #: Whether it had an older format until now.
            self.was_upgraded = self._migrate(new_encoder)
        except BaseException:
            database.close()
            raise
        self.files, self.images = FileStore(database), ImageStore(database)
        self.vectors, self.searches = VectorStore(database), SearchStore(database)
        self.models, self.users = ModelStore(database), UserStore(database)
        self.encoder, self.rows = EncoderStore(database), RowStore(database)
        self.tags, self.lists = TagStore(database), ListStore(database)
        self.descriptions, self.row_records = DescriptionStore(database), RowRecordStore(database)
        self.parts, self.moments = PartStore(database), MomentStore(database)
        self.folders, self.stand_ins = FolderStore(database), StandInStore(database)
        self.copies, self.writing = CopyStore(database), WritingStore(database)
        self.labellings, self.audits = LabellingStore(database), AuditStore(database)
        self.fits, self.visits = FitStore(database), VisitStore(database)
        self.items, self.fields = ItemStore(database), FieldStore(database)

    def state(self) -> State:
        with self.database.read() as connection:
            return read_state(connection)

    def vector_index(self, name: str, centre: Callable[[], Floats]) -> Index | None:
        """The database's own index of nearest rows, if it has one that can take these vectors."""
        if isinstance(self.database, PostgreSQL) and (self.state().width or 0) <= MOST_NUMBERS:
            return PgvectorIndex(self.database, name, centre)
        return None

    def _migrate(self, new_encoder: dict[str, str] | None) -> bool:
        name = self.database.name
        with self.database.read() as connection:
            version = migrations.version(connection)
        if version > migrations.FORMAT:
            raise LikewiseError(
                f"{name} has format {version}, and this Likewise reads up to format "
                f"{migrations.FORMAT}. Upgrade Likewise. The collection was not touched."
            )
        if version == 0 and new_encoder is None:
            raise NotFoundError(NO_COLLECTION.format(name))
        if version < migrations.FORMAT:
            with self.database.migrating() as connection:
                version = migrations.version(connection)  # another process may have been first
                if version == 0:
                    migrations.create(connection)
                    counters = dict.fromkeys(("rows", "generation", "marks", "learned"), 0)
                    first = {"identity": uuid.uuid4().hex, "encoder": new_encoder, **counters}
                    connection.execute(schema.state.insert(), first)
                elif version < migrations.FORMAT:
                    migrations.upgrade(connection)
                    derived.rebuild(self.database, connection)
        return 0 < version < migrations.FORMAT
