import threading

import pytest
from sqlalchemy import create_engine, make_url, text

import likewise
from tests.support import as_file, command, exported, log_of, wait_for


def test_a_copy_goes_both_ways(toy, postgres, tmp_path):
    toy.import_log(as_file(log_of([row % 4 for row in range(320)], 30)))
    token, _ = toy.users.add("ana"), toy.learn()
    assert command("backup", postgres, "-c", tmp_path / "collection").returncode == 0
    assert command("backup", tmp_path / "back", "-c", postgres).returncode == 0
    for place in (postgres, tmp_path / "back"):
        with likewise.open(place) as copy:
            assert (exported(copy), copy.models(), copy.check()) == (
                exported(toy),
                toy.models(),
                [],
            )
            assert copy.users.with_token(token).name == "ana"
            assert (
                copy.search(like="3", record=False).hits == toy.search(like="3", record=False).hits
            )


def test_it_reconnects(postgres):
    with likewise.open(postgres, "external") as c:
        c.add_vectors(["a", "b"], [[1, 0], [0, 1]])
        search = c.search(like="a")
        engine = create_engine(make_url(postgres).set(drivername="postgresql+psycopg"))
        with engine.connect() as connection:
            others = "datname = current_database() AND pid <> pg_backend_pid()"
            query = f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}"
            assert connection.execute(text(query)).all()
        engine.dispose()
        search.mark(yes="b")
        assert exported(c)[0]["yes"] == ["b"]


def test_a_job_is_locked_as_a_pooler_and_a_vacuum_need(postgres):
    holders = (
        "SELECT state, backend_xmin FROM pg_locks JOIN pg_stat_activity USING (pid) "
        "WHERE locktype = 'advisory' AND datname = current_database()"
    )
    with likewise.open(postgres, "external") as c, c._store.database.engine.connect() as other:
        with c._store.database.exclusively("index"):
            assert other.execute(text(holders)).all() == [("idle in transaction", None)]
        assert not other.execute(text(holders)).all()


def test_only_one_learns_at_a_time(place, caplog):
    with likewise.open(place, "external") as first, likewise.open(place) as second:
        with first._store.database.exclusively("learn"):
            (thread := threading.Thread(target=second.learn)).start()
            wait_for(lambda: "Waiting for another `learn`" in caplog.text)
            thread.join(0.5)
            assert thread.is_alive()
        thread.join(60)
        assert not thread.is_alive()


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ana:s3cret@/db?host={}",
        "postgres://ana@/db?host={}&password=s3cret",
        "postgresql://ana:x@s3cret@/db?host={}",
        "postgresql://ana:s3cret/db?host={}",
        "mysql://ana:s3cret@/db?host={}",
    ],
)
def test_a_password_is_never_printed(url, tmp_path):
    result = command("-c", url.format(tmp_path), "status")
    assert (result.returncode, result.stderr[:6]) == (1, b"Error:")
    assert b"s3cret" not in result.stderr + result.stdout
