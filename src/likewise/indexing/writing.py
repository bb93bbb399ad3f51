"""Read the words in pictures, once all of them can be searched. An interrupted run resumes."""

from collections.abc import Sequence

from likewise.indexing.encoding import Engine
from likewise.progress import Progress
from likewise.store import Store
from likewise.store.schema import writing

READING, STORED_AT_ONCE = "Reading", 32


def add_writing(store: Store, engine: Engine, progress: Progress, folders: Sequence[str]) -> None:
    """A file that cannot be read now is tried again by the next run."""
    paths = store.row_records.lacking(writing.name, folders)
    rows, records = list(paths), dict[int, bytes]()
    for done, (position, outcome) in enumerate(engine(paths.values(), ()), 1):
        if not isinstance(outcome, str):
            records[rows[position]] = outcome.records[writing.name]
        if len(records) == STORED_AT_ONCE or done == len(rows):
            store.writing.add(records)
            records = {}
        progress(READING, done, len(rows))
