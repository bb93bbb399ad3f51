"""Pictures a second. Prints JSON."""

import sys
import tempfile
import timeit

import likewise

encoder, *paths = sys.argv[1:]
with tempfile.TemporaryDirectory() as place, likewise.open(place, encoder) as c:
    print(len(paths) / min(timeit.repeat(lambda: c.encode(paths), number=1, repeat=2)))
