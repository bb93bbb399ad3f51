"""Rerank a list of results from another search engine."""
