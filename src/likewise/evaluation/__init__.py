"""Simulated users, measures, the papers' protocols, and their reports."""
