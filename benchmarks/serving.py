"""One client, and then 20, search and mark on loopback: first at rest, then while servers index.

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
from benchmarks.tools import simulated_log
from likewise.evaluation.drawing import draw_gallery
from likewise.evaluation.gallery import Gallery

CLIENTS, SECONDS = 20, 20
PHOTOS = 3000  # enough to keep indexing under way to the end


class Server:
    def __init__(self, *arguments):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        serve = f"-m likewise serve --no-browser --port {port}"
        self.command = [sys.executable, *serve.split(), *arguments]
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
        self.servers, self.topics = itertools.cycle(servers), topics
        self.rng = np.random.default_rng(seed)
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


def median_round(clients, meanwhile=lambda: None):
    for client in clients:
        client.times.clear()
    with ThreadPoolExecutor(len(clients)) as pool:
        running = pool.map(lambda client: client.work(SECONDS), clients)
        meanwhile()
        return np.median([taken for client in running for taken in client.times])


def break_things(server, restart):
    time.sleep(SECONDS / 4)
    server.kill()
    server.start()
    time.sleep(SECONDS / 4)
    subprocess.run(restart, shell=True, check=True)


def after_an_addition(c, vectors):
    """A search's time at rest, and just after one vector was added."""
    times = []
    for number in range(40):
        if number % 2:
            c.add_vectors([f"{len(c)}"], vectors[number : number + 1])
        start = time.perf_counter()
        c.search(like=[str(number)], record=False)
        times.append(time.perf_counter() - start)
    return np.median(times[::2]), np.median(times[1::2])


def report(what, at_rest, busy):
    print(f"{what}: {1000 * busy:.0f} ms against {1000 * at_rest:.0f} ms, {busy / at_rest:.2f}x")


def main(gallery, place, restart, folder):
    vectors = gallery.vectors()
    topics = np.r_[gallery.topics, gallery.topics[1:40:2]]
    with likewise.open(place) as c:
        c.add_vectors(range(len(vectors)), vectors)
        log = simulated_log(vectors, gallery.topics, 100, np.random.default_rng(0))
        c.import_log(io.BytesIO("".join(log).encode()))
        c.learn()
        report("A search after one vector is added", *after_an_addition(c, vectors))
        tokens = [c.users.add(f"client-{number}") for number in range(CLIENTS)]
        (folder / "watched").mkdir()
        draw_gallery(folder / "waiting", range(PHOTOS))
        servers = [Server("-c", place, folder / "watched") for _ in range(2 if restart else 1)]
        try:
            clients = [Client(servers, token, topics, n) for n, token in enumerate(tokens)]
            at_rest, before = [median_round(clients[:1]), median_round(clients)], len(c)
            (folder / "waiting").rename(folder / "watched" / "photos")
            while len(c) == before:
                time.sleep(0.5)
            report("One client, while indexing", at_rest[0], median_round(clients[:1]))
            report(f"{CLIENTS} clients, while indexing", at_rest[1], median_round(clients))
            print(f"Meanwhile {len(c) - before} of {PHOTOS} photos were indexed")
            if restart:
                median_round(clients, lambda: break_things(servers[0], restart))
        finally:
            for server in servers:
                server.kill()
        stored = {
            (s.id, image, mark.wanted) for s in c.searches(10**6) for image, mark in s.marks.items()
        }
    acknowledged = set().union(*(client.acknowledged for client in clients))
    errors = [error for client in clients for error in client.errors]
    print(f"{len(acknowledged):,} marks acknowledged, {len(acknowledged - stored)} lost")
    print(f"{len(errors)} errors {set(errors) or ''}")
    return bool(acknowledged - stored or (errors and not restart) or 500 in errors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path, help="Vectors of SigLIP 2.")
    parser.add_argument("--place")
    parser.add_argument("--restart", metavar="COMMAND")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as photos:
        sys.exit(
            main(Gallery.load(given.vectors), given.place or scratch, given.restart, Path(photos))
        )
