"""Named corpora: writes to the store, snapshots for reads, and the upkeep of their segments."""
