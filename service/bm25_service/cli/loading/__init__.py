"""Writes what the readers give to a corpus. `rows.py` streams rows, and `files.py` writes files whole."""
