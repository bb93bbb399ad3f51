"""Look for damage, and for rows that contradict each other."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import compress
from typing import Any

from sqlalchemy import Connection, func, select

from likewise.common.arrays import is_whole
from likewise.errors import LikewiseError
from likewise.records.labellings import faults as faults_of_labellings
from likewise.store import Store, schema
from likewise.store.databases.base import BATCH, among, batches
from likewise.store.library.vectors import damaged, retire
from likewise.store.log import fits
from likewise.store.log.models import empty
from likewise.store.log.tags import LIVE, where
from likewise.store.schema import (
    RECORD_KINDS,
    absent,
    audits,
    files,
    holds,
    images,
    marks,
    models,
    moments,
    searches,
    state,
    tags,
    vectors,
)
from likewise.store.state import images_changed, read_state


def check(store: Store) -> list[str]:
    if damage := store.database.problems():
        return damage
    with store.database.read() as connection:
        now = read_state(connection)
        with_row = select(images.c.row).where(images.c.row.is_not(None))
        faults = {
            "images have no vector": with_row.except_(select(vectors.c.row)),
            "vectors belong to no image": select(vectors.c.row).except_(
                with_row, select(moments.c.row)
            ),
            "moments belong to no video": select(moments.c.lead).except_(with_row),
            "moments have no vector": select(moments.c.row).except_(select(vectors.c.row)),
            **dict(_record_faults(now.width or 0)),
            "files belong to no image": select(files.c.image).except_(select(images.c.id)),
            "pictures belong to no image": select(schema.pictures.c.image).except_(
                with_row.with_only_columns(images.c.id)
            ),
            "marked images are unknown": select(marks.c.image).except_(select(images.c.id)),
            "marked searches are unknown": select(holds.c.search).except_(select(searches.c.id)),
            "marks belong to no search": select(marks.c.number).except_(select(holds.c.mark)),
            "marks are lost": select(holds.c.mark).except_(select(marks.c.number)),
            "tags name no search": select(tags.c.search).except_(select(searches.c.id)),
            "audits measure no search": select(audits.c.search).except_(select(searches.c.id)),
            "marks are numbered too high": select(marks.c.number).where(marks.c.number > now.marks),
            "active models are missing": select(state.c.model)
            .where(state.c.model.is_not(None))
            .except_(select(models.c.version)),
        }
        counts = {
            fault: connection.scalar(select(func.count()).select_from(query.subquery()))
            for fault, query in faults.items()
        }
        held = select(vectors.c.row).union(select(absent.c.row)).subquery()
        count_held = connection.scalar(select(func.count(held.c.row))) or 0
        counts["rows are lost"] = now.rows - count_held
        problems = [f"{count:,} {fault}" for fault, count in counts.items() if count]
        problems += faults_of_labellings(where(connection, LIVE))
        spoilt = where(connection, tags.c.search.in_(fits.damaged(connection)))
        problems += [f"the fit of {tag.name!r} is damaged" for tag in spoilt]
        if rows := _damaged_rows(connection, now.width or 0):
            problems.append(f"{len(rows):,} vectors are damaged")
        return problems + [f"model {version} is damaged" for version in _damaged_models(connection)]


def drop_damaged(store: Store) -> int:
    """Empty the damaged models and fits, and drop and count the damaged vectors. Their marks stay.

    Each class also gets its labelling's name, unless another tag has taken that.
    """
    for head in store.labellings.all():
        with suppress(LikewiseError):
            store.labellings.rename(head.search, head.name, None)
    with store.database.write() as connection:
        fits.drop(connection, schema.fits.c.search.in_(fits.damaged(connection)))
        if versions := _damaged_models(connection):
            empty(connection, models.c.version.in_(versions))
        rows = _damaged_rows(connection, read_state(connection).width or 0)
        rows += [lead for (lead,) in among(connection, select(moments.c.lead), moments.c.row, rows)]
        for batch in batches(rows):
            its = images.c.row.in_(batch)
            ids = select(images.c.id).where(its)
            for table in (files, schema.pictures):
                connection.execute(table.delete().where(table.c.image.in_(ids)))
            connection.execute(images.update().where(its).values(row=None))
        retire(store.database, connection, rows)
        images_changed(connection)
    return len(rows)


def _record_faults(width: int) -> Iterator[tuple[str, Any]]:
    """What may be wrong with each kind of record, and the query for the rows of which it is."""
    for name, kind in RECORD_KINDS.items():
        rows = select(kind.table.c.row)
        yield f"{name} belong to no vector", rows.except_(select(vectors.c.row))
        if kind.length:
            is_wrong = func.length(kind.table.c.record) != kind.length(width)
            yield f"{name} have the wrong length", rows.where(is_wrong)


def _damaged_rows(connection: Connection, width: int) -> list[int]:
    stored = connection.execute(select(vectors).execution_options(yield_per=BATCH)).partitions()
    found: list[int] = []
    for batch in stored:
        rows, blobs = zip(*batch, strict=True)
        found += compress(rows, damaged(list(blobs), width))
    return found


def _damaged_models(connection: Connection) -> list[int]:
    kept = select(models.c.version, models.c.arrays).where(models.c.arrays.is_not(None))
    return [version for version, arrays in connection.execute(kept) if not is_whole(arrays)]
