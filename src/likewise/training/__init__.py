"""Log → evidence → candidate models → held-out test → adopt or keep."""
