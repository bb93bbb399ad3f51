"""The log as JSON lines, with all that a restore needs."""

import json

from likewise.exchange import files
from likewise.store import Store
from likewise.store.database import batches


def export_log(store: Store, file: files.File) -> int:
    log = store.searches.everything()
    with files.written(file) as stream:
        for batch in batches(log, 500):
            images = store.images.by_id(id_ for search in batch for id_ in search.images)
            for search in batch:
                digests = {i: images[i].digest for i in search.images if i in images}
                line = search.as_line() | {"images": digests}
                stream.write(json.dumps(line).encode() + b"\n")
    return len(log)
