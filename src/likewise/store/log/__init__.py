"""What people have done: searches, marks, visits, tags and audits, and the models of it."""
