"""The background process that writes segment files: it seals, merges, reindexes and purges."""
