"""Bring a collection in line with its folders, encoding only what is new."""
