"""The embedded store: one file in the data folder."""
