"""Faiss's inverted lists of 4-bit codes, which it scans in the processor's vector registers."""

import os
import struct
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from zlib_ng.zlib_ng import crc32

from likewise.common.arrays import Bools, Floats, Ints, unit
from likewise.common.machine import replacing
from likewise.retrieval.nearest.base import Scan, keys

LISTS = 1024
TRAINING_ROWS = 40_000
#: A search scans this share of the rows, and never fewer than so many.
SCANNED_SHARE, FEWEST_SCANNED = 1 / 16, 25_000
NARROW = 256  # below this width, each number gets a code of its own. Wider vectors pair them
UNSAVED_ROWS = 5_000  # fewer than this are quicker to add again than to write out
#: The fixed part of the header of an entry in a ZIP file ends in the lengths of its other two.
ZIP_HEADER, READ_AT_ONCE = 30, 1 << 22


class FastScanIndex:
    def __init__(self, file: Path, draw: Callable[[int], Floats], axes: int = 0) -> None:
        """If the file is missing or damaged, `catch_up` trains anew on `draw(count)` vectors.

        With a number of `axes`, it keeps only so many main directions of each vector.
        """
        self._file, self._draw, self._axis_count = file, draw, axes
        self._lock = threading.Lock()
        self._index: Any = None
        with (
            suppress(OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile),
            np.load(file, allow_pickle=False) as stored,  # the ZIP's checksums find damage
        ):
            self._centre, self._axes = stored["centre"], stored["axes"] if axes else np.zeros(0)
            self._index = _read(file, stored.zip.getinfo("index.npy"))
        self._saved = self.count()

    def count(self) -> int:
        return 0 if self._index is None else int(self._index.ntotal)

    def catch_up(self, rows: int, scan: Scan) -> None:
        if self._index is None:
            self._train(self._draw(TRAINING_ROWS), self._axis_count)
        try:
            for batch in scan(self.count(), rows):
                new = self._narrowed(keys(batch, self._centre))
                with self._lock:
                    self._index.add(new)
        finally:  # a build that was stopped goes on from here
            if self.count() - self._saved >= max(UNSAVED_ROWS, self._saved // 200):
                self._save()

    def _train(self, sample: Floats, axes: int) -> None:
        import faiss

        self._centre = unit(sample).mean(0)
        training = keys(sample, self._centre)
        self._axes = np.linalg.eigh(training.T @ training)[1][:, -axes:] if axes else np.zeros(0)
        training = self._narrowed(training)
        width, lists = training.shape[1], max(min(LISTS, len(sample) // 39), 1)
        layout = f"IVF{lists},PQ{width if width < NARROW else width // 2}x4fs"
        index = faiss.index_factory(width, layout, faiss.METRIC_INNER_PRODUCT)
        index.cp.niter, index.cp.spherical = 6, True
        index.train(training)
        self._index = index

    def _save(self) -> None:
        import faiss

        self._saved = self.count()
        with suppress(OSError), replacing(self._file) as scratch, scratch.open("wb") as file:
            index = faiss.serialize_index(self._index)
            np.savez(file, centre=self._centre, axes=self._axes, index=index)

    def nearest(self, probes: Floats, k: int, allowed: Bools, *, thorough: bool = False) -> Ints:
        import faiss

        count, lists = np.count_nonzero(allowed), self._index.nlist
        if count <= k:
            return np.flatnonzero(allowed)
        bits = np.packbits(allowed, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
        # The narrower the filter, the further afield its best rows lie.
        share = 1 if thorough else max(SCANNED_SHARE * len(allowed), FEWEST_SCANNED, 8 * k) / count
        with self._lock, _one_thread():
            for scanned in (min(int(share * lists) + 1, lists), lists):
                settings = faiss.SearchParametersIVF(nprobe=scanned, sel=selector)
                _, rows = self._index.search(self._narrowed(unit(probes)), k, params=settings)
                if rows.min() >= 0:
                    break
        return np.unique(rows[rows >= 0])

    def _narrowed(self, vectors: Floats) -> Floats:
        vectors = vectors @ self._axes if self._axes.size else vectors
        spare = -vectors.shape[1] % 4  # Faiss scans codes two at a time
        return np.ascontiguousarray(np.pad(vectors, ((0, 0), (0, spare))), np.float32)


def _read(file: Path, entry: zipfile.ZipInfo) -> Any:
    """Faiss reads the entry where it lies. Through NumPy it would be copied four times."""
    import faiss

    with file.open("rb") as stream:
        stream.seek(entry.header_offset + ZIP_HEADER - 4)
        start = stream.seek(sum(struct.unpack("<HH", stream.read(4))), os.SEEK_CUR)
        checksum = 0
        for done in range(0, entry.file_size, READ_AT_ONCE):
            checksum = crc32(stream.read(min(READ_AT_ONCE, entry.file_size - done)), checksum)
        if checksum != entry.CRC:
            raise zipfile.BadZipFile
        stream.seek(start)
        np.lib.format.read_magic(stream)
        np.lib.format.read_array_header_1_0(stream)
        # Each of Faiss's thousands of small reads would wait for the interpreter's lock.
        reader = faiss.PyCallbackIOReader(stream.read, READ_AT_ONCE)
        return faiss.read_index(faiss.BufferedIOReader(reader, READ_AT_ONCE))


@contextmanager
def _one_thread() -> Iterator[None]:
    """After a search, Faiss's idle threads would spin on the cores that the refit needs."""
    import faiss

    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)  # for the calling thread alone
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)
