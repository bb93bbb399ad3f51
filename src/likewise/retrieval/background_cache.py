"""Keep on the disk what a ranker works out from its sample, so that the next process need not."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256

import numpy as np
from zlib_ng.zlib_ng import crc32

from likewise.common.arrays import Floats, Memo, pack, unpack
from likewise.common.machine import replacing
from likewise.ranking.images.parts import Codes
from likewise.store import Store

#: Raise it with any change to how one of these arrays is worked out.
VERSION = 1


def on_disk(
    store: Store, identity: str, model: bytes | None, sample: Floats, parts: Codes | None
) -> Memo:
    """Each file holds a hash of all that it was made from, and is replaced if that differs."""
    sums = [crc32(one) for one in (sample, b"" if parts is None else parts.view(np.uint8))]
    key = sha256(repr((VERSION, sums)).encode() + (model or b"")).digest()

    def memo(name: str, make: Callable[[], Floats]) -> Floats:
        file = store.database.cache / f"background-{name}-{identity}.npz"
        with suppress(Exception):  # damage can fall anywhere, and the ZIP's checksums find it
            if (kept := unpack(file.read_bytes()))["key"].tobytes() == key:
                return kept["array"]
        array = make()
        with suppress(OSError), replacing(file) as scratch:
            scratch.write_bytes(pack({"key": np.frombuffer(key, np.uint8), "array": array}))
        return array

    return memo
