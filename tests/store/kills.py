"""Kill a busy process at random moments, and check that nothing it acknowledged is lost.

python -m tests.store.kills 200
"""

import itertools
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import likewise
from tests.support import ROOT, as_file, clusters, exported, log_of, save_photos

JOBS = "index", "mark", "import", "learn"
VECTORS, TOPIC = clusters(width=510)
BATCH = 5


def work(job, folder, seed):
    """Do one job for ever, and print what has been acknowledged."""
    with likewise.open(folder / "collection") as c:
        __import__("likewise.learning" if job == "learn" else "likewise")
        print("ready", flush=True)
        for step in itertools.count(seed * 1000):
            if job == "index":
                c.index(save_photos(folder / "photos", range(step * 3, step * 3 + 3)))
            elif job == "mark":
                (search := c.search(like=step % 320)).mark(yes=(image := search.hits[0].id))
                print(search.id, image, flush=True)
            elif job == "import":
                lines = [line | {"no": []} for line in log_of(TOPIC, BATCH, step, user="imported")]
                c.import_log(as_file(line | {"yes": ["1"], "like": []} for line in lines))
                print(lines[-1]["id"], "1", flush=True)
            else:
                c.learn("rca")


def kill_repeatedly(folder, count):
    """Returns how many acknowledged marks were checked."""
    rng, acknowledged = random.Random(0), []
    with likewise.open(folder / "collection", "classic") as c:
        c.add_vectors(range(320), VECTORS)
        c.import_log(as_file(log_of(TOPIC, 10)))
    for number, job in zip(range(count), itertools.cycle(JOBS)):
        arguments = [sys.executable, "-m", "tests.store.kills", job, folder, str(number)]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, cwd=ROOT) as process:
            assert process.stdout.readline() == "ready\n"
            if job in ("mark", "import"):
                acknowledged.append(process.stdout.readline().split())
            time.sleep(rng.uniform(0, 0.2 if job in ("mark", "import") else 1.2))
            assert process.poll() is None
            process.kill()
            acknowledged += [line.split() for line in process.stdout if line.endswith("\n")]
        with likewise.open(folder / "collection") as c:
            log = {line["id"]: line for line in exported(c)}
            assert c.check() == []
            assert all(image in log[search]["yes"] for search, image in acknowledged)
            assert sum(line["user"] == "imported" for line in log.values()) % BATCH == 0
            assert c.search(like="0", record=False).hits
    return len(acknowledged)


if __name__ == "__main__":
    if sys.argv[1] in JOBS:
        work(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
    with tempfile.TemporaryDirectory() as scratch:
        print(f"{kill_repeatedly(Path(scratch), int(sys.argv[1]))} acknowledged marks, none lost")
