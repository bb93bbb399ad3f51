"""The log of searches, marks and visits, to and from files."""
