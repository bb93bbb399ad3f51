"""Users' own vectors, in and out."""

import os
import zipfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from likewise.common import limits
from likewise.common.arguments import Place, as_list, as_name, as_path, checked_vectors
from likewise.errors import LikewiseError
from likewise.exchange import files
from likewise.store import Store


def add_vectors(
    store: Store, ids: Iterable[str | int], vectors: ArrayLike, width: int | None
) -> None:
    checked = [limits.checked_text(as_name(id_), "id") for id_ in as_list(ids)]
    if not checked and not np.size(vectors):
        return
    vectors = checked_vectors(vectors, width)
    if len(checked) != len(vectors):
        raise LikewiseError(f"There are {len(checked):,} ids for {len(vectors):,} vectors.")
    if len(set(checked)) < len(checked):
        [(repeated, times)] = Counter(checked).most_common(1)
        raise LikewiseError(f"The id {repeated!r} is given {times} times. Each must be unique.")
    if "" in checked:
        raise LikewiseError(f"Id {checked.index('') + 1} is empty.")
    store.images.add_vectors(checked, vectors)


def read_vectors(file: Place, ids_file: Place | None) -> tuple[list[str | int], ArrayLike]:
    """The ids and the vectors as the file has them. Neither is checked yet."""
    path = as_path(file)
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            arrays = {"vectors": loaded}
        else:
            with loaded:
                arrays = {key: loaded[key] for key in ("ids", "vectors") if key in loaded}
    except OSError as error:
        raise LikewiseError(f"Cannot read {file}: {error.strerror or error}.") from error
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise LikewiseError(
            f"{file} is not an .npy or .npz file of plain arrays. Save ids as strings or "
            "numbers: arrays of Python objects are not read."
        ) from error
    if "vectors" not in arrays:
        raise LikewiseError(f"{file} has no array named 'vectors'.")
    if ids_file is None and "ids" in arrays:
        ids = [
            os.fsdecode(i) if isinstance(i, bytes) else i for i in arrays["ids"].ravel().tolist()
        ]
    elif ids_file is not None or _ids_beside(path).exists():
        lines = files.read_text(ids_file or _ids_beside(path)).split("\n")
        ids = [line.strip() for line in lines if line.strip()]
    else:
        raise LikewiseError(f"{file} has no ids. Give a text file with one on each line.")
    return ids, arrays["vectors"]


def export_vectors(store: Store, file: Place) -> int:
    path = as_path(file)
    if path.suffix.lower() not in (".npy", ".npz"):
        raise LikewiseError(f"Cannot tell which format {file} should have. End it in .npz or .npy.")
    ids, vectors = store.rows.vectors(store.rows.ids())
    with files.written(path) as stream:
        if path.suffix.lower() == ".npz":
            np.savez(stream, ids=np.array(ids, str), vectors=vectors)
        elif any(id_ != id_.strip() or "\n" in id_ or "\r" in id_ for id_ in ids):
            raise LikewiseError("Some ids would not survive in a text file. Export an .npz file.")
        else:
            np.save(stream, vectors)
            with files.written(_ids_beside(path)) as listing:
                listing.write("".join(f"{id_}\n" for id_ in ids).encode())
    return len(ids)


def _ids_beside(path: Path) -> Path:
    return path.with_suffix(".ids.txt")
