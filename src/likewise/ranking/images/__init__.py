"""Images as arrays: their features, their parts and a video's moments."""
