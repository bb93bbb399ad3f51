"""The log as JSON lines, with all that a restore needs."""

import json
import os
import re
from collections import defaultdict
from pathlib import Path

from likewise.errors import LikewiseError
from likewise.exchange import files
from likewise.store import Store
from likewise.store.database import batches

#: Those that promise no other format.
_SUFFIX = re.compile(r"|\.(jsonl?|ndjson|jl|txt|log|out|bak|backup|tmp|[\d_-]+)", re.IGNORECASE)


def export_log(store: Store, file: files.File) -> int:
    is_path = isinstance(file, str | os.PathLike)
    if is_path and not _SUFFIX.fullmatch(Path(str(file)).suffix):
        raise LikewiseError(f"The log is written as JSON lines, so {file} should end in .jsonl.")
    log, tags = store.searches.everything(), defaultdict(list)
    for tag in store.tags.all():
        tags[tag.search].append({"name": tag.name, "time": tag.time})
    with files.written(file) as stream:
        for batch in batches(log, 500):
            images = store.images.by_id(id_ for search in batch for id_ in search.images)
            for search in batch:
                digests = {i: images[i].digest for i in search.images if i in images}
                line = search.as_line() | {"images": digests}
                line |= {"tags": tags[search.id]} if search.id in tags else {}
                stream.write(json.dumps(line).encode() + b"\n")
    return len(log)
