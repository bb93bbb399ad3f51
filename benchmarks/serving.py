"""20 clients search and mark on loopback, while the servers index and learn.

With --place and --restart, two servers share a database. One server is restarted, and then the
database, by that command. A client then repeats a failed request on the other server.
"""

import argparse
import io
import itertools
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np

import likewise
from benchmarks.tools import seconds, simulated_log
from likewise.evaluation.drawing import draw_gallery
from likewise.evaluation.gallery import Gallery

CLIENTS, SECONDS = 20, 60


class Server:
    def __init__(self, *arguments):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.command = [
            sys.executable,
            "-m",
            "likewise",
            "serve",
            "--no-browser",
            "--port",
            str(port),
            *arguments,
        ]
        self.url = f"http://127.0.0.1:{port}/api/v1"
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, stderr=subprocess.PIPE)
        self.process.stderr.readline()
        httpx.get(f"{self.url}/health", timeout=60, trust_env=False).raise_for_status()

    def kill(self):
        self.process.kill()
        self.process.wait()


class Client:
    def __init__(self, servers, token, topics, seed):
        self.http = httpx.Client(
            headers={"Authorization": f"Bearer {token}"}, timeout=120, trust_env=False
        )
        self.servers, self.topics, self.rng = (
            itertools.cycle(servers),
            topics,
            np.random.default_rng(seed),
        )
        self.acknowledged, self.times, self.errors = set(), [], []

    def post(self, path, body):
        for _ in range(200):
            try:
                return (
                    self.http.post(next(self.servers).url + path, json=body)
                    .raise_for_status()
                    .json()
                )
            except httpx.HTTPError as error:
                self.errors.append(
                    getattr(getattr(error, "response", None), "status_code", "unreachable")
                )
                time.sleep(0.2)
        raise RuntimeError("No server came back.")

    def work(self, duration):
        deadline = time.monotonic() + duration
        while time.monotonic() < deadline:
            example = self.rng.integers(len(self.topics))
            page = self.post("/searches", {"like": [str(example)]})
            for _ in range(3):
                seen = [hit["id"] for hit in page["hits"] if not hit["path"]][:8]
                yes = [id_ for id_ in seen if self.topics[int(id_)] == self.topics[example]]
                start = time.perf_counter()
                page = self.post(
                    f"/searches/{page['search']}/marks", {"yes": yes, "no": list({*seen} - {*yes})}
                )
                self.times.append(time.perf_counter() - start)
                self.acknowledged |= {(page["search"], id_, id_ in yes) for id_ in seen}
        return self


def main(gallery, place, restart, folder):
    with likewise.open(place) as c:
        c.add_vectors(range(len(gallery.names)), gallery.vectors())
        log = simulated_log(gallery.vectors(), gallery.topics, 100, np.random.default_rng(0))
        c.import_log(io.BytesIO("".join(log).encode()))
        c.learn()
        tokens = [c.users.add(f"client-{number}") for number in range(CLIENTS)]
        servers = [Server("-c", place, str(folder)) for _ in range(2 if restart else 1)]
        try:
            idle = Client(servers, tokens[0], gallery.topics, 99).work(3)
            bare = seconds(lambda: idle.http.get(f"{servers[0].url}/health"), 50)
            print(
                f"Idle, a round takes {1000 * np.median(idle.times):.0f} ms, "
                f"{np.median(idle.times) / bare:.0f}x the health route"
            )
            draw_gallery(folder, 400)
            for _ in range(120):  # the clients start once indexing is under way
                if (before := len(c)) > len(gallery.names):
                    break
                time.sleep(1)
            with ThreadPoolExecutor(CLIENTS) as pool:
                clients = [
                    Client(servers, token, gallery.topics, n) for n, token in enumerate(tokens)
                ]
                running = pool.map(lambda client: client.work(SECONDS), clients)
                if restart:
                    time.sleep(SECONDS / 4)
                    servers[0].kill()
                    servers[0].start()
                    time.sleep(SECONDS / 4)
                    subprocess.run(restart, shell=True, check=True)
                list(running)
            status = idle.http.get(f"{servers[0].url}/status").json()
        finally:
            for server in servers:
                server.kill()
        stored = {
            (s.id, image, mark.wanted) for s in c.searches(10**6) for image, mark in s.marks.items()
        }
    acknowledged = set().union(*(client.acknowledged for client in clients))
    times, errors = (
        [x for client in clients for x in getattr(client, name)] for name in ("times", "errors")
    )
    print(
        f"Busy: {len(times)} rounds, median {1000 * np.median(times):.0f} ms, {len(errors)} "
        f"errors {set(errors)}"
    )
    print(f"Meanwhile: {status['images'] - before} images indexed; model {status['model']}")
    print(f"{len(acknowledged):,} marks acknowledged, {len(acknowledged - stored)} lost")
    return bool(acknowledged - stored or (errors and not restart) or 500 in errors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path, help="SigLIP vectors.")
    parser.add_argument("--place")
    parser.add_argument("--restart", metavar="COMMAND")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as photos:
        sys.exit(
            main(Gallery.load(given.vectors), given.place or scratch, given.restart, Path(photos))
        )
