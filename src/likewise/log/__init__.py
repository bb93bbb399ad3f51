"""Move the log in and out of a collection."""

from likewise.log.exporting import export_log
from likewise.log.importing import ImportReport, import_log

__all__ = ["ImportReport", "export_log", "import_log"]
