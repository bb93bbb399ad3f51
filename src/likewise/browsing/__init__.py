"""Browse a collection without a query, and export its pictures."""
