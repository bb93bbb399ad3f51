"""Who may use a server. Only a token's hash is stored."""

import hashlib
import secrets
from typing import NamedTuple

from sqlalchemy import select

from likewise import limits
from likewise.errors import LikewiseError, NotFoundError
from likewise.store.database import Database
from likewise.store.schema import users


class User(NamedTuple):
    name: str
    admin: bool


_USERS = select(users.c.name, users.c.admin).order_by(users.c.name)


class UserStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, *, admin: bool = False) -> str:
        """Add a user, and return the token, which cannot be shown again."""
        if not limits.checked_text(name, "user's name").strip():
            raise LikewiseError("A user needs a name.")
        token = f"lw_{secrets.token_urlsafe(32)}"
        with self._database.write() as connection:
            if connection.execute(_USERS.where(users.c.name == name)).first():
                raise LikewiseError(
                    f"{name!r} is a user already. For a new token, remove them first."
                )
            connection.execute(
                users.insert().values(name=name, token_digest=_digest(token), admin=admin)
            )
        return token

    def remove(self, name: str) -> None:
        """End a user's access. Their marks stay in the log."""
        limits.checked_text(name, "user's name")
        with self._database.write() as connection:
            if not connection.execute(users.delete().where(users.c.name == name)).rowcount:
                raise NotFoundError(f"There is no user {name!r}. `likewise user list` lists them.")

    def all(self) -> list[User]:
        with self._database.read() as connection:
            return [User(*row) for row in connection.execute(_USERS)]

    def with_token(self, token: str) -> User | None:
        with self._database.read() as connection:
            row = connection.execute(_USERS.where(users.c.token_digest == _digest(token))).first()
        return None if row is None else User(*row)


def _digest(token: str) -> str:
    # A token is 256 random bits, so it needs neither salt nor a slow hash.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
