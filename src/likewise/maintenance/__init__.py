"""Jobs on a whole collection: fill it, look it over, copy it, change its encoder."""

from likewise.maintenance.filling import index, reencode
from likewise.maintenance.status import Status, status
from likewise.maintenance.vector_files import add_vectors, export_vectors, import_vectors
from likewise.store.checking import check
from likewise.store.copying import copy

__all__ = [
    "Status",
    "add_vectors",
    "check",
    "copy",
    "export_vectors",
    "import_vectors",
    "index",
    "reencode",
    "status",
]
