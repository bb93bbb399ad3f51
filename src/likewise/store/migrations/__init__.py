"""The format version, and the Alembic migrations that lead to it.

A revision's name is the format version that it produces.
"""

import threading
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from likewise.store import schema

FORMAT = 7
_MIGRATING = threading.Lock()  # Alembic keeps its context in a global


def version(connection: Connection) -> int:
    """The database's format version; 0 if it holds no collection."""
    if not inspect(connection).has_table("alembic_version"):
        return 0
    return int(connection.scalar(text("SELECT version_num FROM alembic_version")) or 0)


def create(connection: Connection) -> None:
    """Make today's tables in an empty database. The migrations would take ten times as long."""
    schema.metadata.create_all(connection, checkfirst=False)
    connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)"))
    connection.execute(
        text("INSERT INTO alembic_version VALUES (:format)"), {"format": str(FORMAT)}
    )


def upgrade(connection: Connection, to: int = FORMAT) -> None:
    """Bring the database to a later format, within the caller's transaction."""
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with _MIGRATING:
        command.upgrade(settings, str(to))
