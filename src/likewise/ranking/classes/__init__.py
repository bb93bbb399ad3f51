"""Multi-class classification for labellings, from the classes' words, examples and labels."""
