"""The database, which is the truth: images, vectors, log, models and users."""

import os
import re
import uuid

from likewise.common.arguments import as_path
from likewise.errors import LikewiseError, NotFoundError
from likewise.store import migrations, schema
from likewise.store.databases.base import NO_COLLECTION, Database
from likewise.store.databases.postgres import PostgreSQL
from likewise.store.databases.sqlite import SQLite
from likewise.store.library.copies import CopyStore
from likewise.store.library.descriptions import DescriptionStore
from likewise.store.library.fields import FieldStore
from likewise.store.library.files import FileStore
from likewise.store.library.filter_folders import FolderStore
from likewise.store.library.images import ImageStore
from likewise.store.library.items import ItemStore
from likewise.store.library.moments import MomentStore
from likewise.store.library.parts import PartStore
from likewise.store.library.row_records import RowRecordStore
from likewise.store.library.rows import RowStore
from likewise.store.library.vectors import VectorStore
from likewise.store.library.writing import WritingStore
from likewise.store.log.audits import AuditStore
from likewise.store.log.fits import FitStore
from likewise.store.log.labellings import LabellingStore
from likewise.store.log.models import ModelStore
from likewise.store.log.searches import SearchStore
from likewise.store.log.shown_lists import ListStore
from likewise.store.log.substitutes import SubstituteStore
from likewise.store.log.tags import TagStore
from likewise.store.log.visits import VisitStore
from likewise.store.state import State, read_state
from likewise.store.upkeep import derived
from likewise.store.upkeep.encoder import EncoderStore
from likewise.store.users import UserStore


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
        self.folders, self.substitutes = FolderStore(database), SubstituteStore(database)
        self.copies, self.writing = CopyStore(database), WritingStore(database)
        self.labellings, self.audits = LabellingStore(database), AuditStore(database)
        self.fits, self.visits = FitStore(database), VisitStore(database)
        self.items, self.fields = ItemStore(database), FieldStore(database)

    def state(self) -> State:
        with self.database.read() as connection:
            return read_state(connection)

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
