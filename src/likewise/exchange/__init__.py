"""Logs, lists, vectors, matches and sidecars, in and out of files."""
