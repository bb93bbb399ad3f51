"""The log to a model: evidence, candidates, a held-out test, and then adopt or keep."""
