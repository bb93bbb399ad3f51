"""What every search of a collection works with."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from likewise.indexing.active import ActiveEncoder
from likewise.search.snapshot import Snapshots
from likewise.store import Store

if TYPE_CHECKING:
    from likewise.search.tags import Tag


class Means(NamedTuple):
    store: Store
    encoder: ActiveEncoder
    snapshots: Snapshots
    picture: Callable[[str], bytes]
    tag: Callable[[str], "Tag"]
