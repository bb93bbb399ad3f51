"""Give records to the images that were indexed without them. An interrupted run resumes."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from likewise.indexing.encoding import Engine
from likewise.indexing.run import IndexReport
from likewise.messages import counted
from likewise.progress import Progress
from likewise.store import Store
from likewise.store.schema import parts

STORED_AT_ONCE = 32

logger = logging.getLogger(__name__)


def add_parts(
    store: Store, engine: Engine, progress: Progress, folders: Sequence[str], report: IndexReport
) -> None:
    if not (paths := store.row_records.lacking(parts.name, folders)):
        return
    logger.warning(
        "Encoding %s again, once, to find things inside them. Searches work meanwhile, and if "
        "you stop, the next `index` goes on from there.",
        counted(len(paths), "picture"),
    )
    report.gained_parts += backfill(store, parts.name, paths, engine, progress, report)


def backfill(
    store: Store,
    kind: str,
    paths: Mapping[int, Path],
    engine: Engine,
    progress: Progress,
    report: IndexReport,
) -> int:
    """Store and count the records of one kind that the engine makes of these rows' files."""
    rows, records, count = list(paths), dict[int, bytes](), 0
    for done, (position, outcome) in enumerate(engine(paths.values(), ()), 1):
        if isinstance(outcome, str):
            report.skipped.append((paths[rows[position]], outcome))
        elif kind in outcome.records:
            # A full batch waits for one more record, so that the last is never empty.
            if len(records) == STORED_AT_ONCE:
                store.row_records.add(kind, records, last=False)
                records = {}
            records[rows[position]] = outcome.records[kind]
            count += 1
        progress(f"Adding {kind}", done, len(rows))
    if records:
        store.row_records.add(kind, records, last=True)
    return count
