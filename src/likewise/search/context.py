"""What every search of a collection works with."""

from collections.abc import Callable
from typing import NamedTuple

from likewise.indexing.active import ActiveEncoder
from likewise.search.snapshot import Snapshots
from likewise.store import Store


class Context(NamedTuple):
    store: Store
    encoder: ActiveEncoder
    snapshots: Snapshots
    #: Gives the thumbnail of the image with an id.
    picture: Callable[[str], bytes]
