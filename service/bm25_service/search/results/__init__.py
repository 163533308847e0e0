"""Ranked documents in the shape of the API: hits, contributions, highlights and settings."""
