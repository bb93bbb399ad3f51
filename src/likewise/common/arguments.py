"""What callers pass: one thing or several, names of images, and vectors."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from likewise.common import limits
from likewise.common.arrays import Floats
from likewise.errors import LikewiseError

Name = str | int | os.PathLike[str]
#: For the keys of a mapping. They are invariant, so `Mapping[Name, ...]` would refuse `str` keys.
AnyName = TypeVar("AnyName", bound=Name)
Place = str | os.PathLike[str]


def as_list(items: object) -> list[Any]:
    """One thing or several, as a list. A one-dimensional array of floats is one vector."""
    if items is None:
        return []
    if isinstance(items, np.ndarray) and items.ndim == 1 and items.dtype.kind == "f":
        return [items]
    is_one = isinstance(items, str | bytes | Image.Image)
    return list(items) if not is_one and isinstance(items, Iterable) else [items]


def as_few(items: object, limit: int, what: str) -> list[Any]:
    """As `as_list`, within a limit. An iterator, which may be endless, is not read far past it."""
    if isinstance(items, Iterator) and len(items := list(islice(items, limit + 1))) > limit:
        raise LikewiseError(f"Too many {what}: the limit is {limit:,}.")
    limits.at_most(len(found := as_list(items)), limit, what)
    return found


def as_name(item: object) -> str:
    if isinstance(item, str | os.PathLike):
        return str(os.fsdecode(item))
    if isinstance(item, Integral) and not isinstance(item, bool):
        return str(item)
    if isinstance(id_ := getattr(item, "id", None), str):  # a hit
        return id_
    raise LikewiseError(f"An image is named by its id or its path, not by {type(item).__name__}.")


def as_path(given: object) -> Path:
    try:
        if isinstance(given, str | os.PathLike) and b"\0" not in os.fsencode(given):
            return Path(given).expanduser()
    except (TypeError, ValueError, RuntimeError):  # the last is for an unknown user's home
        pass
    raise LikewiseError(f"{given!r} is not a path.")


def as_count(name: str, value: object) -> int:
    """A whole number, capped at 32 bits so that both databases can compare with it."""
    if not isinstance(value, Integral) or int(value) < 0:
        raise LikewiseError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    return min(int(value), 2**31 - 1)


def as_choice(name: str, value: object, choices: Sequence[str]) -> str:
    if not (isinstance(value, str) and value in choices):
        raise LikewiseError(f"Unknown {name} {value!r}. Use one of: {', '.join(choices)}.")
    return value


def as_words(name: str, value: object) -> str | None:
    """The text of an option without the space around it, or None if that leaves nothing."""
    if value is None:
        return None
    return limits.checked_text(value, f"option {name!r}", limits.TEXT_CHARACTERS).strip() or None


def as_user(user: object) -> str | None:
    return None if user is None else limits.checked_text(user, "user's name")


def checked_vectors(values: object, width: int | None) -> Floats:
    """A float32 matrix of finite numbers, with no row of zeros."""
    try:
        vectors = np.asarray(values)
        if vectors.dtype.kind not in "fiub":
            raise TypeError
        with np.errstate(over="ignore"):
            vectors = vectors.astype(np.float32, copy=False)
    except (TypeError, ValueError) as error:
        raise LikewiseError("Vectors must be rows of real numbers, all of one length.") from error
    if vectors.ndim != 2 or not vectors.shape[1]:
        raise LikewiseError(f"Vectors must be a table with a row each, not {vectors.shape}.")
    limits.at_most(vectors.shape[1], limits.VECTOR_WIDTH, "numbers in a vector")
    if width not in (None, vectors.shape[1]):
        raise LikewiseError(
            f"These vectors have {vectors.shape[1]} numbers each, and the collection's have "
            f"{width}. Vectors of another encoder need a collection of their own."
        )
    lengths = np.einsum("ij,ij->i", vectors, vectors)
    for faulty, fault in (
        (~np.isfinite(lengths), "holds NaN, infinity or a number past 1e18"),
        (lengths == 0, "is all zeros, so it has no direction"),
    ):
        if faulty.any():
            raise LikewiseError(f"Vector {faulty.argmax() + 1} {fault}. Mend or remove it.")
    return vectors
