"""Fit the model of relevance to simulated requests of many kinds, and judge it on each."""
