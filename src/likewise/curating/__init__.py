"""Finished work: tags, labellings, and the audits that measure them."""
