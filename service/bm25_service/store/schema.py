"""The tables, and the version of their format.

`bm25_documents` is also the change log. Each corpus has a range of seqs (sequence numbers) that starts after
its origin. A row's `seq` says when it was written, and the column `killed` says when it was deleted or
replaced. So any recent state can be read. The column `position` is the row's write order, and `dead` counts
the deleted rows that a corpus still has in the table.

Deleted rows are soon removed from the table. `bm25_removals` then records their seqs (see
`corpora/removals.py`).

A large delete leaves its rows as they are. It lists them in `bm25_deletions`, as bitmaps with the seq of the
delete, until they are removed. A drop likewise only lists the corpus's range of seqs in `bm25_dropped`.
Whatever lies beyond a corpus's head is staged and has no effect yet (see `corpora/writing/staging.py`).
"""

from bm25_service.errors import StartupError

FORMAT = 2

# Each dialect fills in the types of these statements.
_ADDED_IN_FORMAT_2 = """
    ALTER TABLE bm25_corpora ADD COLUMN lease {integer};

    CREATE TABLE bm25_removals (
        start {integer} PRIMARY KEY,
        changed {integer} NOT NULL,
        bitmap {text} NOT NULL
    );
    CREATE INDEX bm25_removals_changed ON bm25_removals (changed);

    CREATE TABLE bm25_deletions (
        start {integer} PRIMARY KEY,
        killed {integer} NOT NULL,
        bitmap {text} NOT NULL
    );
    CREATE INDEX bm25_deletions_killed ON bm25_deletions (killed);

    CREATE TABLE bm25_dropped (origin {integer} PRIMARY KEY);
"""

_CORPORA_AND_DOCUMENTS = """
    CREATE TABLE bm25_corpora (
        name {text} PRIMARY KEY,
        uid {text} NOT NULL,
        settings {text} NOT NULL,
        next_settings {text},
        origin {integer} NOT NULL UNIQUE,
        head {integer} NOT NULL,
        visible {integer} NOT NULL,
        purge_upto {integer} NOT NULL,
        documents {integer} NOT NULL,
        dead {integer} NOT NULL
    );
    CREATE INDEX bm25_corpora_behind ON bm25_corpora (name) WHERE visible < head;

    CREATE TABLE bm25_documents (
        seq {integer} PRIMARY KEY,
        killed {integer},
        position {integer} NOT NULL,
        id {text} NOT NULL,
        fields {text} NOT NULL,
        metadata {text} NOT NULL,
        text {text} NOT NULL
    );
    CREATE INDEX bm25_documents_by_id ON bm25_documents (id, seq) WHERE killed IS NULL;
    CREATE INDEX bm25_documents_killed ON bm25_documents (killed) WHERE killed IS NOT NULL;
"""

TABLES = _CORPORA_AND_DOCUMENTS + _ADDED_IN_FORMAT_2

# Format 1 removed rows without a record, so the upgrade must also change each uid, which discards the index.
FROM_FORMAT_1 = "ALTER TABLE bm25_corpora RENAME COLUMN purged TO purge_upto;" + _ADDED_IN_FORMAT_2

# `migrate` reads a SQLite store of format 1 as it is. This stands in for the table that it lacks.
NO_DELETIONS = "CREATE TEMP TABLE bm25_deletions (start, killed, bitmap)"


def check_format(found: int, store: str) -> None:
    if found > FORMAT:
        raise StartupError(
            f"{store} has storage format {found}, but this release reads up to {FORMAT}. "
            "A newer bm25-service wrote it: upgrade, or choose another store. Nothing was changed."
        )
