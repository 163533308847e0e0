"""Immutable segments: how they are built, merged, written and read."""
