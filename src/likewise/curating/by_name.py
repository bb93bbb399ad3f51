"""The mapping that `Collection.tags` and `Collection.labellings` have in common."""

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from typing import TypeVar

from likewise.context import Context

T = TypeVar("T")


class ByName(Mapping[str, T]):
    """Each listing reads the log once, so that a concurrent deletion causes no failed lookup."""

    def __init__(self, context: Context) -> None:
        self._context, self._store = context, context.store

    def _all(self) -> dict[str, T]:
        raise NotImplementedError

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())

    def items(self) -> ItemsView[str, T]:
        return self._all().items()

    def values(self) -> ValuesView[T]:
        return self._all().values()
