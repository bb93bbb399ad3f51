"""Kill a busy process at random moments, and check that nothing it acknowledged is lost.

python -m tests.store.kills 200
"""

import itertools
import random
import sys
import tempfile
import time
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path

import likewise
from tests.store.forks import started
from tests.support import as_file, clusters, exported, log_of, save_photos

JOBS = "index", "mark", "import", "learn"
VECTORS, TOPIC = clusters(width=510)
BATCH = 5


def work(job, folder, seed, pipe):
    """Do one job for ever, and send what has been acknowledged."""
    with likewise.open(folder / "collection") as c:
        pipe.send("ready")
        for step in itertools.count(seed * 1000):
            if job == "index":
                c.index(save_photos(folder / "photos", range(step * 3, step * 3 + 3)))
            elif job == "mark":
                (search := c.search(like=step % 320)).mark(yes=(image := search.hits[0].id))
                pipe.send((search.id, image))
            elif job == "import":
                lines = [line | {"no": []} for line in log_of(TOPIC, BATCH, step, user="imported")]
                c.import_log(as_file(line | {"yes": ["1"], "like": []} for line in lines))
                pipe.send((lines[-1]["id"], "1"))
            else:
                c.learn("rca")


def kill_repeatedly(folder, count):
    """Returns how many acknowledged marks were checked."""
    rng, acknowledged = random.Random(0), []
    with likewise.open(folder / "collection", "classic") as c:
        c.add_vectors(range(320), VECTORS)
        c.import_log(as_file(log_of(TOPIC, 10)))
    for number, job in zip(range(count), itertools.cycle(JOBS)):
        reader, writer = Pipe(duplex=False)
        with writer:
            process = started(work, job, folder, number, writer)
        with reader:
            assert reader.recv() == "ready"
            if job in ("mark", "import"):
                acknowledged.append(reader.recv())
            time.sleep(rng.uniform(0, 0.2 if job in ("mark", "import") else 1.2))
            assert process.is_alive()
            process.kill()
            process.join()
            with suppress(EOFError):
                while True:
                    acknowledged.append(reader.recv())
        with likewise.open(folder / "collection") as c:
            log = {line["id"]: line for line in exported(c)}
            assert c.check() == []
            assert all(image in log[search]["yes"] for search, image in acknowledged)
            assert sum(line["user"] == "imported" for line in log.values()) % BATCH == 0
            assert c.search(like="0", record=False).hits
    return len(acknowledged)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(f"{kill_repeatedly(Path(scratch), int(sys.argv[1]))} acknowledged marks, none lost")
