"""Jobs that reach across all the tables: check, copy, merge, forget and change the encoder."""
