"""Relevance feedback: update a search's scores with its yes and no marks."""
