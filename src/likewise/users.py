"""Who may use a server. Only a token's hash is stored."""

import hashlib
import secrets

from likewise.common import limits
from likewise.errors import LikewiseError, NotFoundError
from likewise.records.log import MODEL, is_model
from likewise.records.results import Service, User
from likewise.store.users import UserStore


class Users:
    def __init__(self, store: UserStore) -> None:
        self._store = store

    def add(self, name: str, *, admin: bool = False, service: bool = False) -> str:
        """Add a user, and return the token, which cannot be shown again."""
        if not limits.checked_text(name, "user's name").strip():
            raise LikewiseError("A user needs a name.")
        if is_model(name):
            raise LikewiseError(f"Only a model's name starts with {MODEL!r}. Choose another.")
        if admin and service:
            raise LikewiseError("A service can do nothing of an admin's. Choose one of the two.")
        new = (Service if service else User)(name, admin)
        for other in self.all():
            for one, two in ((new, other), (other, new)):
                if one.service and two.name.startswith(f"{one.name}/"):
                    raise LikewiseError(
                        f"{two.name!r} would be a user of the service {one.name!r}. "
                        "Choose another name."
                    )
        token = f"lw_{secrets.token_urlsafe(32)}"
        if not self._store.add(new, _digest(token)):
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
