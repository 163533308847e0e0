"""One blueprint for each group of endpoints."""
