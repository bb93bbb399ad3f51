"""The one row that says what state a collection is in."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from likewise.store.schema import state

#: In the record of an encoder that was fitted to the collection, a hash of what it learned.
FIT = "fit"


class State(NamedTuple):
    identity: str
    encoder: dict[str, str]
    width: int | None
    rows: int
    generation: int
    model: int | None
    marks: int
    learned: int
    pinned: bool
    refits: int
    visits: int
    forgets: int
    field_edits: int

    @property
    def space(self) -> str:
        """Names what the vectors mean. An encoder that is fitted again gives them another sense."""
        return " ".join(filter(None, (self.encoder["name"], self.encoder.get(FIT))))


_READ = select(*(state.c[name] for name in State._fields))


def read_state(connection: Connection) -> State:
    return State(*connection.execute(_READ).one())


def set_state(connection: Connection, **values: object) -> None:
    connection.execute(state.update(), values)


def images_changed(connection: Connection) -> None:
    connection.execute(state.update().values(generation=state.c.generation + 1))
