"""Classes that exclude each other: a search's words, marks and looks, for all of them at once."""
