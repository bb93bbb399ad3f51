import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import likewise
from likewise.store import migrations, schema
from tests.support import ROOT, exported


@pytest.mark.parametrize("version", range(1, migrations.FORMAT + 1))
def test_every_released_format_opens_whole(tmp_path, version):
    """scripts/make_fixture.py made each of these with the release that wrote the format."""
    shutil.unpack_archive(ROOT / f"tests/fixtures/format-{version}.zip", tmp_path)
    with likewise.open(tmp_path, create=False) as c:
        status = c.status()
        assert (status.images, status.missing, status.searches, status.model) == (65, 1, 21, 1)
        assert (c.check(), c.users.all()) == ([], [("ana", True)])
        assert [mark["wanted"] for mark in exported(c)[-1]["history"]] == [True, False, None]
        assert {int(hit.id) % 2 for hit in c.search(like="0", k=25).hits if not hit.path} == {0}
        assert c.models()[0].summary["concepts"]


def test_migrations_give_todays_schema(toy_anywhere):
    with toy_anywhere._store.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_a_newer_format_is_refused_untouched(toy, tmp_path):
    toy.close()
    with (
        closing(sqlite3.connect(file := tmp_path / "collection/likewise.db")) as database,
        database,
    ):
        database.execute("UPDATE alembic_version SET version_num = '999'")
    before = file.read_bytes()
    with pytest.raises(likewise.LikewiseError, match="Upgrade Likewise"):
        likewise.open(file.parent)
    assert file.read_bytes() == before


def test_another_encoder_is_refused(toy, tmp_path):
    with pytest.raises(likewise.LikewiseError, match="uses the external encoder"):
        likewise.open(tmp_path / "collection", "classic")
