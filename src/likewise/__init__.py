"""Image search that learns from the people who use it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from likewise.errors import (
    LikewiseError,
    NotAllowedError,
    NotFoundError,
    StorageError,
    UnreadableImageError,
)

if TYPE_CHECKING:
    from likewise import encoders, learners
    from likewise.collection import Collection, open
    from likewise.curating.audits.base import Audit
    from likewise.curating.labellings.labelling import Labelling
    from likewise.curating.tags import Search, Tag
    from likewise.evaluation.protocols import evaluate, reevaluate
    from likewise.records.results import Hit, Item, Part
    from likewise.records.visits import Visit

__version__ = "0.4.0"
__all__ = [
    "Audit",
    "Collection",
    "Hit",
    "Item",
    "Labelling",
    "LikewiseError",
    "NotAllowedError",
    "NotFoundError",
    "Part",
    "Search",
    "StorageError",
    "Tag",
    "UnreadableImageError",
    "Visit",
    "encoders",
    "evaluate",
    "learners",
    "open",
    "reevaluate",
]

_MODULES = {
    "Collection": "collection",
    "open": "collection",
    "evaluate": "evaluation.protocols",
    "reevaluate": "evaluation.protocols",
    "Audit": "curating.audits.base",
    "Labelling": "curating.labellings.labelling",
    "Hit": "records.results",
    "Part": "records.results",
    "Item": "records.results",
    "Visit": "records.visits",
    "Search": "curating.tags",
    "Tag": "curating.tags",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts at once."""
    if name in ("encoders", "learners"):
        return import_module(f"likewise.{name}")
    if name in _MODULES:
        return getattr(import_module(f"likewise.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'likewise' has no attribute {name!r}")
