"""The errors that a user can cause. Each message says what to do."""

import importlib
from dataclasses import dataclass
from types import ModuleType

#: Starts the reason for skipping a file, if the fault is probably in a library.
DECODER_FAULT = "the decoder does not work"


@dataclass(frozen=True)
class Unreadable:
    """Stands among the results of a batch for a picture that gave none."""

    reason: str


class LikewiseError(Exception):
    """Something that the user can put right."""


class NotFoundError(LikewiseError):
    """No image, search, tag, model or user goes by that name."""


class NoSuchTagError(NotFoundError, KeyError):
    """Also a KeyError, since the tags are a mapping."""

    __str__ = Exception.__str__  # a KeyError would put its message in quotes


class NotAllowedError(LikewiseError):
    """Only a tag's maker, or an admin, may do that."""


class NothingToRankByError(LikewiseError):
    """A search has no words that the encoder reads, and no example."""


class UnreadableImageError(LikewiseError):
    """A picture cannot be decoded. The message is the reason."""


class StorageError(LikewiseError):
    """The disk or the database refused. Nothing was changed, and a later try may succeed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the extra that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise LikewiseError(
            f"This needs the '{extra}' extra. In Likewise's folder, run: pip install '.[{extra}]'"
        ) from error
