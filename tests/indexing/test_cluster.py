import os
import pickle
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

import likewise
from likewise.indexing.ray_cluster import Worker, _checked, no_plain_http
from tests.support import command, save_photos, sign, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Ray clusters need Linux")
LOOPBACK = os.environ | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
TOKEN = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
LOOPBACK |= TOKEN
COUNT = 500
STARTED = "Ray runtime started"


@pytest.fixture
def cluster():
    """Two real nodes on loopback."""
    with socket.create_server(("127.0.0.2", 0)) as probe:
        port = probe.getsockname()[1]
    start = [Path(sys.executable).with_name("ray"), "start", "--block", "--num-cpus=1"]
    start += ["--disable-usage-stats", "--object-store-memory=100000000"]
    start += ["--no-monitor", "--include-log-monitor=false"]  # no autoscaler, and no relay of logs
    nodes = []
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder:
        head = ["--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={folder}"]
        other = [
            f"--address=127.0.0.2:{port}",
            "--min-worker-port=20000",
            "--max-worker-port=20999",
        ]
        try:
            for number, options in enumerate((head, other)):
                log = Path(folder, f"{number}.log")
                with log.open("w") as out, no_plain_http():
                    # Ray would swap 127.0.0.1 for the machine's outside address, but not these.
                    options.append(f"--node-ip-address=127.0.0.{2 + number}")
                    env = os.environ | TOKEN | {"PYTHONUNBUFFERED": "1"}
                    nodes.append(psutil.Popen([*start, *options], env=env, stdout=out, stderr=out))
                wait_for(lambda log=log: STARTED in log.read_text() or nodes[-1].poll(), 120)
                assert STARTED in log.read_text(), log.read_text()
            yield f"127.0.0.2:{port}", nodes
        finally:
            for process in [p for node in nodes for p in (*node.children(recursive=True), node)]:
                if process.is_running():
                    process.kill()


def vectors_of(place):
    with likewise.open(place) as collection:
        assert collection.check() == []
        collection.export_vectors(place / "vectors.npz")
    return dict(zip(*np.load(place / "vectors.npz").values(), strict=True))


def workers_on(nodes):
    def is_worker(process):
        with suppress(psutil.NoSuchProcess):
            return "MapWorker" in str(process.cmdline())

    return [process for node in nodes for process in node.children(True) if is_worker(process)]


def test_killing_a_worker_and_the_driver_changes_nothing(cluster, tmp_path):
    address, nodes = cluster
    photos = save_photos(tmp_path / "photos", range(COUNT))
    (photos / "bad.jpg").write_text("no picture")
    index = [sys.executable, "-m", "likewise", "-c", tmp_path / "ray", "index", photos]
    index += ["--ray", address, "--no-writing"]
    likewise.encoders.create("dinov2").load()  # or each worker would download it
    with likewise.open(tmp_path / "ray", "dinov2") as c:
        driver = subprocess.Popen(index, env=LOOPBACK)
        wait_for(lambda: len(c), 180)
        workers_on(nodes)[0].kill()
        seen = len(c)
        wait_for(lambda: len(c) > seen, 180)
        driver.send_signal(signal.SIGKILL)
        assert driver.wait() == -signal.SIGKILL
        kept = len(c)
    wait_for(lambda: not workers_on(nodes))
    driver = subprocess.Popen(index, env=LOOPBACK, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    wait_for(lambda: len(workers_on(nodes)) == len(nodes))
    with likewise.open(tmp_path / "local", "dinov2") as local:
        local.index(photos)
    report, notices = driver.communicate(timeout=600)
    assert b"%d added" % (COUNT - kept) in report
    assert b"bad.jpg" in notices
    ours, theirs = vectors_of(tmp_path / "ray"), vectors_of(tmp_path / "local")
    assert ours.keys() == theirs.keys()
    assert all(np.array_equal(ours[id_], theirs[id_]) for id_ in ours)


def test_a_local_cluster(photos):
    sign("Larkfield").save(photos / "sign.png")
    assert b"10 added" in command("index", photos, "--encoder", "classic", "--ray", "local").stdout
    assert command("search", "larkfield", "-k", 1).stdout.strip().endswith(b"sign.png")


def test_a_worker_that_cannot_see_the_files(photos):
    path, worker = photos / "0.png", Worker(lambda: likewise.encoders.create("classic"), {}, set())
    hidden = photos.rename(photos.with_name("unmounted"))
    [packed] = worker({"position": [0], "path": [bytes(path).hex()]})["outcome"]
    hidden.rename(photos)
    with pytest.raises(likewise.LikewiseError, match=r"cannot see .* same path on every node"):
        _checked(pickle.loads(packed), str(path))
