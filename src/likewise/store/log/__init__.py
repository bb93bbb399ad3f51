"""Store the log (searches, marks, visits, tags and audits) and the models learned from it."""
