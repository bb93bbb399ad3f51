"""The mathematics of ranking, on arrays alone: priors, learning from marks, and scores."""
