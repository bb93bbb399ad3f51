"""Look for damage, and for rows that contradict each other."""

import zipfile

from sqlalchemy import func, select

from likewise.arrays import unpack
from likewise.ranking.parts import record
from likewise.store import Store
from likewise.store.schema import (
    absent,
    files,
    images,
    marks,
    models,
    moments,
    parts,
    searches,
    state,
    tags,
    vectors,
)
from likewise.store.state import read_state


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
            "vectors have the wrong length": select(vectors.c.row).where(
                func.length(vectors.c.vector) != 4 * (now.width or 0)
            ),
            "parts belong to no vector": select(parts.c.row).except_(select(vectors.c.row)),
            "parts have the wrong length": select(parts.c.row).where(
                func.length(parts.c.record) != record(now.width or 0).itemsize
            ),
            "files belong to no image": select(files.c.image).except_(select(images.c.id)),
            "marked images are unknown": select(marks.c.image).except_(select(images.c.id)),
            "marked searches are unknown": select(marks.c.search).except_(select(searches.c.id)),
            "tags name no search": select(tags.c.search).except_(select(searches.c.id)),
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
        counts["rows are lost"] = now.rows - (
            connection.scalar(select(func.count(held.c.row))) or 0
        )
        problems = [f"{count:,} {fault}" for fault, count in counts.items() if count]
        kept = select(models.c.version, models.c.arrays).where(models.c.arrays.is_not(None))
        for version, arrays in connection.execute(kept):
            try:
                unpack(arrays)
            except (ValueError, EOFError, zipfile.BadZipFile):
                problems.append(f"model {version} is damaged")
    return problems
