"""Turns text into terms, in the same way for documents and queries."""
