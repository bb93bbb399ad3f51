"""Bring the catalogue in line with the folders, encoding only what is new."""
