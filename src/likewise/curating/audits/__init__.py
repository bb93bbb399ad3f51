"""Random samples that someone judges, to measure how right a result is."""
