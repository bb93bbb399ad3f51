"""Fit tags and labellings, and answer their searches from the stored fits."""
