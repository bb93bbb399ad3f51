"""`likewise.evaluate`, which is in protocols.py. Each protocol has a file of its own name."""
