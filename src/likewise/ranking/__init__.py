"""Score images for a query, learn from one search's marks, and reorder a list."""
