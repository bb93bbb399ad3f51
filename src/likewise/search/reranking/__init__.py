"""Another engine's list, to a better order."""
