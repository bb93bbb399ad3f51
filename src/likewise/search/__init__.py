"""Run searches, from a request and its marks to hits, and rerank other engines' lists."""
