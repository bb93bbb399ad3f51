"""The order of a whole list: by its consensus, by clicks, or for variety."""
