"""Who may use a server. Only a token's hash is stored."""

import hashlib
import secrets

from likewise import limits
from likewise.errors import LikewiseError, NotFoundError
from likewise.logged import MODEL, is_model
from likewise.records import User
from likewise.store.users import UserStore


class Users:
    def __init__(self, store: UserStore) -> None:
        self._store = store

    def add(self, name: str, *, admin: bool = False) -> str:
        """Add a user, and return the token, which cannot be shown again."""
        if not limits.checked_text(name, "user's name").strip():
            raise LikewiseError("A user needs a name.")
        if is_model(name):
            raise LikewiseError(f"Only a model's name starts with {MODEL!r}. Choose another.")
        token = f"lw_{secrets.token_urlsafe(32)}"
        if not self._store.add(User(name, admin), _digest(token)):
            raise LikewiseError(f"{name!r} is a user already. For a new token, remove them first.")
        return token

    def remove(self, name: str) -> None:
        """End a user's access. Their marks stay in the log."""
        if not self._store.remove(limits.checked_text(name, "user's name")):
            raise NotFoundError(f"There is no user {name!r}. `likewise user list` lists them.")

    def all(self) -> list[User]:
        return self._store.all()

    def with_token(self, token: str) -> User | None:
        return self._store.with_digest(_digest(str(token)))


def _digest(token: str) -> str:
    # A token is 256 random bits, so it needs neither salt nor a slow hash.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
