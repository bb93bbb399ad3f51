"""What reading the words in pictures adds to indexing: python -m benchmarks.reading PHOTOS"""

import sys
import tempfile
from pathlib import Path

import likewise
from benchmarks.tools import seconds

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, likewise.open(folder) as c:
        c.encode(sorted(Path(sys.argv[1]).iterdir())[:2])
        searchable = seconds(lambda: c.index(sys.argv[1], writing=False))
        print(f"Reading adds {seconds(c.index) / searchable:.0%} to {searchable:.0f} s")
