"""A collection without a query: its main groups, and copies of its pictures to take away."""
