"""A request and its marks to hits; and another engine's list to a better order."""
