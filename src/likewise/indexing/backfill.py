"""Give parts to the images that were indexed without them. An interrupted run resumes."""

import logging
from collections.abc import Sequence

from likewise.indexing.encoding import Engine
from likewise.indexing.run import IndexReport
from likewise.messages import counted
from likewise.progress import Progress
from likewise.store import Store

STORED_AT_ONCE = 32

logger = logging.getLogger(__name__)


def add_parts(
    store: Store, engine: Engine, progress: Progress, folders: Sequence[str], report: IndexReport
) -> None:
    if not (paths := store.parts.lacking(folders)):
        return
    logger.warning(
        "Encoding %s again, once, to find things inside them. Searches work meanwhile, and if "
        "you stop, the next `index` goes on from there.",
        counted(len(paths), "picture"),
    )
    rows, records = list(paths), dict[int, bytes]()
    for done, (position, outcome) in enumerate(engine(paths.values(), ()), 1):
        if isinstance(outcome, str):
            report.skipped.append((paths[rows[position]], outcome))
        elif outcome.parts:
            # A full batch waits for one more record, so that the last is never empty.
            if len(records) == STORED_AT_ONCE:
                store.parts.add(records, last=False)
                records = {}
            records[rows[position]] = outcome.parts
            report.gained_parts += 1
        progress("Adding parts", done, len(rows))
    if records:
        store.parts.add(records, last=True)
