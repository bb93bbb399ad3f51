"""Which images are worth scoring: snapshots, indexes, shortlists, and lookups of text."""
