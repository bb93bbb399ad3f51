import gc
import os
import pickle
import uuid
from collections import deque
from functools import lru_cache
from hashlib import sha1

import pytest
from hypothesis import settings
from sqlalchemy import Engine, create_engine, event, make_url, text

import likewise
from likewise.cli import main
from likewise.common.machine import replacing
from likewise.encoders.neural.session import open_session
from likewise.encoders.neural.session import run as run_network
from likewise.media.decoder_pool import Decoder
from likewise.media.picture import Stamp
from tests.support import SHARED, clusters, save_photos

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "RAY_USAGE_STATS_ENABLED": "0"}
os.environ["NO_PROXY"] = os.environ["no_proxy"] = f"127.0.0.1,{os.environ.get('no_proxy', '')}"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The imports last as long as the process, so looking for garbage among them is waste."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if (
        report.skipped
        and not hasattr(report, "wasxfail")
        and os.environ.get("LIKEWISE_TEST_NO_SKIPS")
    ):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def _never_the_users_collection(tmp_path, monkeypatch):
    monkeypatch.setenv("LIKEWISE_COLLECTION", str(tmp_path / "collection"))
    monkeypatch.setenv("LIKEWISE_USER", "ana")


@pytest.fixture(scope="session")
def _idle_decoders():
    yield (workers := deque())
    for worker in workers:
        worker.stop()


@pytest.fixture(autouse=True)
def _collections_share_their_decoders(_idle_decoders, monkeypatch):
    """Starting those processes anew for each would take a tenth of the suite's time."""

    class Shared(Decoder):
        def __init__(self):
            super().__init__()
            self._idle = _idle_decoders

        def close(self):
            pass

    for module in ("collection", "indexing.indexer"):
        monkeypatch.setattr(f"likewise.{module}.Decoder", Shared)


@pytest.fixture(scope="session", autouse=True)
def _drawings_are_not_read():
    """They have no writing, and looking for it would take a tenth of the suite's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(likewise.Collection.index.__kwdefaults__, "writing", False)
        yield


@pytest.fixture(scope="session", autouse=True)
def _collections_share_their_networks():
    """Loading the same unchanged files for each would take a tenth of the suite's time."""
    opened = lru_cache(4)(lambda path, device, _: open_session(path, device))

    def shared(path, device):
        return opened(
            path, device, tuple(map(Stamp.of, map(os.stat, (path, path.with_suffix(".data")))))
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("likewise.encoders.neural.published.open_session", shared)
        yield


@pytest.fixture(scope="session", autouse=True)
def _collections_share_their_compiled_sql():
    """Compiling it for each would take a tenth of a short test's time."""

    class ByKindOfDatabase(dict):
        """SQLAlchemy's keys start with the dialect, of which each engine has its own."""

        def get(self, key):
            return super().get((key[0].name, *key[1:]))

        def __setitem__(self, key, compiled):
            super().__setitem__((key[0].name, *key[1:]), compiled)

    cache = ByKindOfDatabase()
    event.listen(Engine, "engine_connect", lambda one: one.execution_options(compiled_cache=cache))


@pytest.fixture(scope="session")
def _outputs(tmp_path_factory):
    """A folder that this run's processes share, and no other run's."""
    own = tmp_path_factory.getbasetemp()
    return (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "outputs"


@pytest.fixture(scope="module", autouse=True)
def _a_network_sees_each_input_once(request, _outputs):
    """Many tests encode the same drawings and words. Those of the encoders do all the work."""

    def remembered(session, outputs, inputs):
        given = inputs["input"]
        key = repr((session._model_path, outputs, given.shape)).encode() + given.tobytes()
        if not (file := _outputs / sha1(key).hexdigest()).exists():
            with replacing(file) as scratch:
                scratch.write_bytes(pickle.dumps(run_network(session, outputs, inputs)))
        return pickle.loads(file.read_bytes())

    with pytest.MonkeyPatch.context() as patch:
        if request.path.parent.name != "encoders":
            patch.setattr("likewise.encoders.neural.published.run", remembered)
        yield


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the sample data in ../shared/data")
    return SHARED


@pytest.fixture
def postgres():
    """The URL of a new, empty database."""
    if not (address := os.environ.get("LIKEWISE_TEST_POSTGRES")):
        pytest.skip("set LIKEWISE_TEST_POSTGRES to the URL of a server with pgvector")
    url, name = make_url(address), f"likewise_{uuid.uuid4().hex}"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.execute(text(f"CREATE DATABASE {name}"))
        yield url.set(database=name).render_as_string(hide_password=False)
        connection.execute(text(f"DROP DATABASE {name} WITH (FORCE)"))
    engine.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def place(request, tmp_path):
    return (
        tmp_path / "collection"
        if request.param == "sqlite"
        else request.getfixturevalue("postgres")
    )


def _with_vectors(place):
    with likewise.open(place, "external") as collection:
        vectors, _ = clusters()
        collection.add_vectors(range(len(vectors)), vectors)
        yield collection


@pytest.fixture
def toy(tmp_path):
    """320 vectors with ids "0" to "319". The topic of id n is n % 8."""
    yield from _with_vectors(tmp_path / "collection")


@pytest.fixture
def toy_anywhere(place):
    yield from _with_vectors(place)


@pytest.fixture
def photos(tmp_path):
    return save_photos(tmp_path.resolve() / "photos", range(9))


@pytest.fixture
def album(tmp_path, photos):
    """The photos, indexed with the encoder that needs no download."""
    with likewise.open(tmp_path / "collection", "classic") as collection:
        collection.index(photos)
        yield collection


@pytest.fixture
def run(capfdbinary):
    """Runs a command in this process. Returns its output, and its notices too if it fails."""

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        out, err = map(os.fsdecode, capfdbinary.readouterr())
        assert ending.value.code == status, err
        return out + err if status else out

    return run
