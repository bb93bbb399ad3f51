"""From a search's words, examples and marks to the arrays that a ranker takes."""
