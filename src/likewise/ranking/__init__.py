"""Arrays only: nearest rows, the signals of a score, learning from marks, and relevance."""
