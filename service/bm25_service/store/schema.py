"""The tables, and the version of their format.

`documents` is also the change log. Each corpus owns a range of seqs that starts at its origin. A row's seq
says when it was written, and `killed` when it was replaced or deleted, so any recent state can be read.
"""

import apsw

from bm25_service.errors import StartupError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"BM25")

_TABLES = f"""
    CREATE TABLE corpora (
        name TEXT PRIMARY KEY,
        uid TEXT NOT NULL,
        settings TEXT NOT NULL,
        next_settings TEXT,
        origin INTEGER NOT NULL UNIQUE,
        head INTEGER NOT NULL,
        visible INTEGER NOT NULL,
        purged INTEGER NOT NULL,
        documents INTEGER NOT NULL,
        dead INTEGER NOT NULL
    ) STRICT, WITHOUT ROWID;
    CREATE INDEX corpora_behind ON corpora (name) WHERE visible < head;

    CREATE TABLE documents (
        seq INTEGER PRIMARY KEY,
        killed INTEGER,
        position INTEGER NOT NULL,
        id TEXT NOT NULL,
        fields TEXT NOT NULL,
        metadata TEXT NOT NULL,
        text TEXT NOT NULL
    ) STRICT;
    CREATE INDEX documents_by_id ON documents (id);
    CREATE INDEX documents_killed ON documents (killed) WHERE killed IS NOT NULL;

    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT};
"""


def prepare(connection: apsw.Connection) -> None:
    """Set up an empty database, or check that this release can read what is there."""
    found = connection.pragma("user_version")
    check_format(found, connection.filename)
    if not found:
        connection.pragma("page_size", 8192)
        connection.pragma("auto_vacuum", "incremental")
        with connection:
            connection.execute(_TABLES)
    connection.pragma("journal_mode", "wal")


def check_format(found: int, store: str) -> None:
    if found > FORMAT:
        raise StartupError(
            f"{store} has storage format {found}, but this release reads up to {FORMAT}. "
            "A newer bm25-service wrote it: upgrade, or choose another data folder. Nothing was changed."
        )
