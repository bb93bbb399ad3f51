"""The users' names, roles and tokens' hashes."""

from sqlalchemy import select

from likewise.records.results import Service, User
from likewise.store.databases.base import Database
from likewise.store.schema import users

_USERS = select(users.c.name, users.c.admin, users.c.service).order_by(users.c.name)


class UserStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, user: User, token_digest: str) -> bool:
        """False if the name is taken."""
        with self._database.write() as connection:
            if connection.execute(_USERS.where(users.c.name == user.name)).first():
                return False
            more = {"token_digest": token_digest, "service": user.service}
            connection.execute(users.insert(), user._asdict() | more)
        return True

    def remove(self, name: str) -> bool:
        with self._database.write() as connection:
            return bool(connection.execute(users.delete().where(users.c.name == name)).rowcount)

    def all(self) -> list[User]:
        with self._database.read() as connection:
            return [_as_user(*row) for row in connection.execute(_USERS)]

    def with_digest(self, token_digest: str) -> User | None:
        with self._database.read() as connection:
            row = connection.execute(_USERS.where(users.c.token_digest == token_digest)).first()
        return None if row is None else _as_user(*row)


def _as_user(name: str, admin: bool, service: bool) -> User:
    return (Service if service else User)(name, admin)
