"""A round is one answer to a search, with the marks that it has so far."""
