"""Logs, lists, vectors and selections, in and out of files."""
