"""The fits that tags and labellings keep, by which they answer a search."""
