"""The truth: settings, documents and the change log, in SQLite."""
