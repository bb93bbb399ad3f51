import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData

import likewise
from likewise.store import connect, migrations, schema
from tests.store.forks import exit_status, open_and_die, started
from tests.support import ROOT, exported, ids


def restore(version, place, scratch, kind=""):
    """scripts/make_fixture.py made each fixture with the release that wrote the format."""
    folder = scratch if isinstance(place, str) else place
    shutil.unpack_archive(ROOT / f"tests/fixtures/format-{version}{kind}.zip", folder)
    if folder is place:
        return
    with (
        closing(connect(folder, create=False)) as source,
        closing(connect(place, create=True)) as target,
        source.read() as reader,
        target.write() as writer,
    ):
        migrations.upgrade(writer, version)
        (old := MetaData()).reflect(writer)
        for table in (t for t in old.sorted_tables if t.name != "alembic_version"):
            if rows := reader.execute(table.select()).mappings().all():
                writer.execute(table.insert(), list(map(dict, rows)))


def assert_whole(place):
    with likewise.open(place, create=False) as c:
        status = c.status()
        assert (status.images, status.missing, status.searches, status.model) == (65, 1, 21, 1)
        assert (c.check(), c.users.all(), status.rolled_back) == ([], [("ana", True)], False)
        first, *_, last = (line for line in exported(c) if "history" in line)
        assert [mark["wanted"] for mark in last["history"]] == [True, False, None]
        for taught in (True, False):
            hits = c.search(like="0", k=25, record=False, taught=taught).hits
            assert {int(hit.id) % 2 for hit in hits if not hit.path} == {0}
        assert first["id"] in c.search(like=first["like"]).taught.searches
        assert c.models()[0].summary["concepts"]
        return list(c.tags)


@pytest.mark.parametrize("version", range(1, migrations.FORMAT + 1))
def test_every_released_format_opens_whole(place, tmp_path, version):
    restore(version, place, tmp_path / "scratch")
    assert assert_whole(place) == ["kept"] * (version > 1)


def test_a_stored_catalogue_keeps_its_pictures_fields_and_visits(place, tmp_path):
    restore(7, place, tmp_path / "scratch")
    with likewise.open(place, create=False) as c:
        [hit] = c.search(where={"added": "2024-05-31"}, record=False).hits
        assert (hit.fields["brand"], c.picture(hit)[:2]) == ("Acme", b"\xff\xd8")
        assert [(one.id, one.clicked) for one in c.visits()] == [("first", ["4"])]


def test_a_teams_tags_match_what_they_did_and_are_apart_from_then_on(place, tmp_path):
    restore(3, place, tmp_path / "scratch", "-team")
    [file] = tmp_path.glob("*/expected.json")
    with likewise.open(place, create=False) as c:
        for name, expected in json.loads(file.read_text()).items():
            found = c.tags[name].matches() if name in c.tags else c.resume(name).hits
            assert sorted(ids(found)) == expected, name
        assert ([tag.maker for tag in c.tags.values()], c.check()) == (["ana", "ben", "ana"], [])
        c.tags["sheds"].search("ben").mark(no=20)
        assert "20" in {*ids(c.tags["barns"].matches())} - {*ids(c.tags["sheds"].matches())}


@pytest.mark.parametrize("version", range(2, 6))
def test_the_upgrade_fits_each_tag_once_without_the_model(place, tmp_path, version, caplog):
    restore(version, place, tmp_path / "scratch")
    for _ in range(2):
        with likewise.open(place, create=False) as c:
            assert caplog.text.count("'kept' was fitted anew") == 1
            search = c.tags["kept"].search()
            assert (search.model, c.status().model, search.entry.no) == (None, 1, ["2"])


def test_a_stored_scorer_gives_today_what_it_gave_when_it_was_stored(tmp_path, caplog):
    """If this fails, new photos would be scored unlike the old ones: that is a change of format."""

    def results():
        with likewise.open(place, create=False) as c:
            return {(name, h.id): h.relevance for name in c.tags for h in c.tags[name].matches(0)}

    restore(6, place := tmp_path / "collection", None, "-fits")
    stored = results()
    with closing(sqlite3.connect(place / "likewise.db")) as database, database:
        scorers = database.execute("SELECT search, scorer FROM fits ORDER BY 1").fetchall()
        database.execute("UPDATE fits SET results = NULL, generation = NULL")
    assert results() == pytest.approx(stored, abs=1e-3)
    with closing(sqlite3.connect(place / "likewise.db")) as database:
        assert database.execute("SELECT search, scorer FROM fits ORDER BY 1").fetchall() == scorers
    assert (len(scorers), caplog.text) == (7, "")


@pytest.mark.parametrize("version", range(1, migrations.FORMAT))
def test_a_migration_survives_a_kill(place, tmp_path, version):
    restore(version, place, tmp_path / "scratch")
    steps = ["ALTER TABLE", "CREATE TABLE visits", "INSERT INTO subjects", "UPDATE alembic_version"]
    steps += ["CREATE TABLE fits"] * (version < 6)
    steps += ["CREATE TABLE audits"] * (version < 5)
    steps += ["CREATE TABLE moments"] * (version < 3) + ["CREATE TABLE holds"] * (version < 4)
    for words in steps:
        assert exit_status(started(open_and_die, place, words)) == 9, words
    assert_whole(place)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_an_old_read_only_collection_is_searched_untouched(tmp_path):
    restore(1, folder := tmp_path / "collection", None)
    before = (folder / "likewise.db").read_bytes()
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    humble = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    found = subprocess.check_output(
        [*humble, sys.executable, "-m", "likewise", "search", "--like", "0"],
        env=os.environ | {"LIKEWISE_CACHE": str(tmp_path / "cache")},
    )
    assert (len(found.splitlines()), (folder / "likewise.db").read_bytes()) == (20, before)


def test_migrations_give_todays_schema(place):
    with closing(connect(place, create=True)) as database, database.write() as connection:
        migrations.upgrade(connection)
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, schema.metadata) == []


def test_a_migration_imports_none_of_the_product():
    files = list((ROOT / "src/likewise/store/migrations/versions").glob("format_*.py"))
    assert len(files) == migrations.FORMAT
    assert not any(
        re.search(r"^\s*(from|import) (likewise|\.)", f.read_text(), re.M) for f in files
    )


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


def test_duplicates_that_an_earlier_release_found_are_compared_again(tmp_path):
    restore(5, place := tmp_path / "old", tmp_path)
    with closing(connect(place, create=False)) as database, database.write() as connection:
        for table in (schema.copies, schema.compared):
            connection.execute(table.delete())
        connection.execute(schema.copies.insert(), {"holder": 0, "copy": 1})
        connection.execute(schema.compared.insert(), [{"row": row} for row in range(3)])
    with likewise.open(place) as c:
        assert (c._store.copies.found(), c._store.copies.compared()) == (set(), {2})
