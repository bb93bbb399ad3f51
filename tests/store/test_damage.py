import shutil
import threading

import numpy as np
import pytest

import likewise
from likewise.store import schema
from tests.support import as_file, ids, log_of, wait_for


def spoil(c, table, where, **values):
    with c._store.database.write() as connection:
        connection.execute(table.update().where(where).values(values))


@pytest.mark.parametrize(
    "blob", [np.full(510, np.nan, "<f4").tobytes(), b"short"], ids=["nan", "cut"]
)
def test_a_damaged_vector_is_named_passed_over_and_made_again(place, photos, caplog, blob):
    with likewise.open(place, "classic") as c:
        c.index(photos)
        before = ids(c.search(like=photos / "0.png").hits)
        spoil(c, schema.vectors, schema.vectors.c.row == 4, vector=blob)
    with likewise.open(place) as c:
        hits = c.search(like=photos / "0.png").hits
        assert (len(hits), np.isfinite([hit.score for hit in hits]).all()) == (8, True)
        assert ("damaged" in caplog.text, c.check()) == (True, ["1 vectors are damaged"])
        assert (c.check(repair=True), ids(c.search(like=photos / "0.png").hits)) == ([], before)


def test_a_damaged_model_is_named_passed_over_and_fitted_again(toy, tmp_path):
    toy.import_log(as_file(log_of(np.arange(320) % 4, 20)))
    toy.learn()
    before, arrays = ids(toy.search(like="5", record=False).hits), toy._store.models.arrays(1)
    spoil(
        toy,
        schema.models,
        schema.models.c.version == 1,
        arrays=arrays[:900] + bytes(50) + arrays[950:],
    )
    with likewise.open(tmp_path / "collection") as c:
        assert (len(c.search(like="5", record=False).hits), c.check()) == (
            20,
            ["model 1 is damaged"],
        )
        assert (c.check(repair=True), ids(c.search(like="5", record=False).hits)) == ([], before)


@pytest.mark.parametrize("noticed", [True, False])
def test_another_encoder_is_refused_while_the_disk_is_away(album, photos, caplog, noticed):
    away = photos.rename(photos.with_name("away"))
    if noticed:
        photos.mkdir()
        album.index()
        assert "If its disk is away" in caplog.text
        photos.rmdir()
    with pytest.raises(likewise.LikewiseError, match="9 of 9 pictures cannot be read"):
        album.reencode("classic")
    away.rename(photos)
    assert (album.index().updated, len(album)) == (0, 9)


def test_a_second_indexer_says_that_it_waits_though_the_cache_is_deleted(place, photos, caplog):
    with likewise.open(place, "classic") as c:
        with c._store.database.exclusively("index"):
            shutil.rmtree(c._store.database.cache, ignore_errors=True)
            (second := threading.Thread(target=c.index, args=[photos])).start()
            wait_for(lambda: "Waiting for another `index`" in caplog.text)
            assert len(c) == 0
        second.join()
        assert len(c) == 9
