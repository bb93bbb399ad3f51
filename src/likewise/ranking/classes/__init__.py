"""Classes that exclude each other: the words, guesses and ridge of a search, for all at once."""
