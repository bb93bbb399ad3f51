"""The collection's main groups, which take too long to find for each request."""

import threading

from likewise import Collection
from likewise.records import Group

#: The groups are found anew when the number of images has changed by this share.
REGROUP_SHARE = 0.02


class Overview:
    def __init__(self, collection: Collection) -> None:
        self._collection, self._lock = collection, threading.Lock()
        self._count, self._groups = 0, list[Group]()

    def groups(self) -> list[Group]:
        with self._lock:
            count = len(self._collection)
            if abs(count - self._count) > self._count * REGROUP_SHARE:
                self._count, self._groups = count, self._collection.overview()
            return self._groups
