import json
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import likewise
from tests.store.forks import exit_status, mark_no, started
from tests.store.kills import kill_repeatedly
from tests.support import as_file, command, exported, log_of

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")


def test_kills_lose_nothing(tmp_path):
    assert kill_repeatedly(tmp_path, 8) >= 4


def test_threads_and_processes_lose_nothing(toy_anywhere, place):
    search = toy_anywhere.search(like="0")
    other = started(mark_no, place, search.id, range(200, 260))

    def work(row):
        toy_anywhere.resume(search.id).mark(yes=row)
        toy_anywhere.add_vectors([f"new {row}"], [[row] * 32])
        return len(toy_anywhere.search(like=f"new {row}", record=False).hits)

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(work, range(1, 81))) == {20}
    assert exit_status(other) == 0
    [line] = exported(toy_anywhere)
    assert (len(line["yes"]), len(line["no"]), toy_anywhere.check()) == (80, 60, [])


@posix_only
def test_a_full_disk(toy, tmp_path):
    import resource

    toy.search(like="0").mark(yes="8")
    before = exported(toy)
    toy.close()
    (tmp_path / "log").write_bytes(as_file(log_of([0] * 320, 400)).read())
    result = command(
        *("log", "import", tmp_path / "log"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )
    assert (result.returncode, result.stderr[:17]) == (1, b"Error: Cannot use")
    with likewise.open(tmp_path / "collection") as c:
        assert (exported(c), c.check()) == (before, [])
    rescued = command(
        *("log", "export", "/dev/stdout"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert list(map(json.loads, rescued.stdout.splitlines())) == before


@posix_only
def test_a_read_only_collection(toy, tmp_path):
    search = toy.search(like="0")
    toy.close()
    subprocess.run(["chmod", "-R", "a-w", tmp_path / "collection"], check=True)
    humble = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    found, refused = (
        subprocess.run([*humble, sys.executable, "-m", "likewise", *words], capture_output=True)
        for words in (["search", "--like", "0"], ["mark", search.id, "--yes", "8"])
    )
    assert (len(found.stdout.split()), refused.returncode) == (20, 1)
    assert b"read-only" in found.stderr
    assert b"read-only" in refused.stderr


def test_the_cache_can_be_deleted(album, photos, tmp_path):
    shutil.rmtree(tmp_path / "collection/cache")
    assert album.index(photos).unchanged == 9
    assert album.picture(album.sample(1)[0].id)


def test_check_finds_damage(toy, tmp_path):
    with closing(sqlite3.connect(tmp_path / "collection/likewise.db")) as database, database:
        database.execute("DELETE FROM vectors WHERE row < 3")
    assert "3 images have no vector" in toy.check()
    assert command("check").returncode == 1


def test_a_file_that_is_no_database(tmp_path):
    (tmp_path / "likewise.db").write_text("not a database" * 100)
    with pytest.raises(likewise.StorageError, match="not a database"):
        likewise.open(tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="needs to ask whether a process lives")
def test_what_a_killed_writer_leaves_is_swept_and_a_live_ones_stays(toy, tmp_path):
    (out := tmp_path / "out").mkdir()
    writer = (
        "import sys, pathlib, likewise.common.machine as m\n"
        "with m.replacing(pathlib.Path(sys.argv[1])) as s: s.touch(); print(flush=True); input()"
    )
    call = [sys.executable, "-c", writer, out / "log.jsonl"]
    with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        command("-c", tmp_path / "collection", "log", "export", out / "log.jsonl")
        assert len(list(out.iterdir())) == 2
        process.kill()
    toy.export_log(out / "log.jsonl")
    assert list(out.iterdir()) == [out / "log.jsonl"]
