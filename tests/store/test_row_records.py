"""A second kind of record, which the product does not know, goes wherever its row goes."""

import shutil
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
from PIL.PngImagePlugin import PngInfo
from sqlalchemy import func, select

import likewise
from likewise.common.progress import silent
from likewise.indexing import encoding
from likewise.indexing.backfill import complete, records
from likewise.store import schema
from tests.support import Tiles, tiled

NOTES = {"0": b"0.png", "1": b"1.png", "2": b"2.png", "3": b"3.png"}


@pytest.fixture
def notes(monkeypatch):
    """What a new kind brings: its table, and its entry in the registry."""
    table = schema.record_table("notes")
    monkeypatch.setitem(schema.RECORD_KINDS, table.name, schema.RecordKind(table))
    yield table
    schema.metadata.remove(table)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path.resolve() / "photos").mkdir()
    for number in range(4):
        tiled(number).save(folder / f"{number}.png")
    return folder


@pytest.fixture
def c(notes, place, folder):
    with likewise.open(place, Tiles()) as collection:
        with noting(lambda path: path.name.encode()):
            collection.index(folder)
        yield collection


@contextmanager
def noting(note):
    """Meanwhile, each picture that is encoded gets `note(path)` as a record."""
    encode = encoding.encode_batch

    def with_notes(encoder, decoder, paths, known):
        outcomes = zip(paths, encode(encoder, decoder, paths, known), strict=True)
        return [one._replace(records={**one.records, "notes": note(p)}) for p, one in outcomes]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoding, "encode_batch", with_notes)
        yield


def stored(c):
    """The note of each file that has one. No other note is left, and no image lacks its parts."""
    images, store = c.sample(99), c._store
    rows = np.array([image.row for image in images])
    notes = zip(images, store.row_records.get("notes", rows), strict=True)
    found = {image.paths[0].stem: record for image, record in notes if record is not None}
    with store.database.read() as connection:
        count = connection.scalar(select(func.count(schema.RECORD_KINDS["notes"].table.c.row)))
    assert (count, c.check()) == (len(found), [])
    assert all(store.row_records.get("parts", rows))
    return found


def test_an_edit_replaces_the_record_and_a_purge_drops_it(c, folder):
    assert stored(c) == NOTES
    tiled(50).save(folder / "1.png")
    (folder / "2.png").unlink()
    with noting(lambda _: b"edited"):
        assert (c.index().updated, c.purge()) == (1, 1)
    assert stored(c) == {"0": b"0.png", "1": b"edited", "3": b"3.png"}


def test_a_file_with_the_same_pixels_gets_the_same_records(c, folder):
    (text := PngInfo()).add_text("Comment", "other bytes")
    shutil.copy(folder / "0.png", folder / "twin.png")
    c.index()
    tiled(0).save(folder / "twin.png", pnginfo=text)
    with noting(lambda _: b"made again"):
        c.index()
    assert stored(c) == NOTES | {"twin": b"0.png"}


def test_a_backup_holds_the_records(c, tmp_path):
    c.copy_to(tmp_path / "backup")
    with likewise.open(tmp_path / "backup", Tiles()) as backup:
        assert stored(backup) == NOTES


def test_another_encoder_keeps_the_records_of_the_rows_that_stay(c, folder):
    tiled(4).save(folder / "4.png")
    with noting(lambda _: b"soon lost"):
        c.index()
    (folder / "4.png").unlink()
    assert c.reencode(Tiles()).updated == 4
    assert stored(c) == NOTES


def test_old_rows_are_given_records_later(c, folder):
    tiled(4).save(folder / "4.png")
    c.index()
    lacking = partial(c._store.row_records.lacking, "notes", [str(folder)])
    assert list(lacking().values()) == [folder / "4.png"]
    engine = partial(encoding.encode_locally, Tiles(), c._decoder)
    # An empty record says that the picture was looked at, and so it is not looked at again.
    with noting(lambda _: b""):
        assert complete(records(c._store, "notes", "", engine, [str(folder)]), silent, []) == 1
    assert (stored(c), lacking()) == (NOTES | {"4": b""}, {})


def test_a_check_names_faulty_records_of_each_kind(c, notes):
    with c._store.database.write() as connection:
        for table in (schema.parts, notes):
            connection.execute(table.update().where(table.c.row == 0).values(record=b"short"))
        connection.execute(notes.insert().values(row=99, record=b"stray"))
    assert c.check() == ["1 parts have the wrong length", "1 notes belong to no vector"]
