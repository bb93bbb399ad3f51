"""Plain values: hits, filters, and what the log holds. None knows of a database."""
