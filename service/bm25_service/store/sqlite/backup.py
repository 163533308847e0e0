"""A consistent copy of a store that may be in use. Deleted rows never reach it."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import apsw

from bm25_service import private_files
from bm25_service.errors import StartupError
from bm25_service.store import seq_bitmaps
from bm25_service.store.sqlite import scrubbing
from bm25_service.store.sqlite.session import FILE_NAME, NEW_UID, create_tables, existing_store

# The corpora get new uids, because the copy's log will diverge from the original's and must never be used
# with the original's segments. Having no old segments, the copy needs neither deleted rows nor the record of
# removed ones. What is staged beyond a head is left out too.
_COPY_CORPORA = f"""
    INSERT INTO main.bm25_corpora
        (name, uid, settings, next_settings, origin, head, visible, purge_upto, documents, dead)
    SELECT name, {NEW_UID}, settings, next_settings, origin, head, head, origin, documents, 0
    FROM source.bm25_corpora
"""
# The `+` keeps SQLite from using an index for that condition.
_COPY_ROWS = """
    INSERT INTO main.bm25_documents
    SELECT seq, NULL, position, id, fields, metadata, text FROM source.bm25_documents
    WHERE seq > :origin AND seq <= :head AND (+killed IS NULL OR +killed > :head) AND seq NOT IN temp.listed
    ORDER BY seq
"""
# The index of ids is filled in random order, which is slow once it outgrows the page cache.
_CACHE_KIB = 64 << 10


def back_up(data_dir: Path, out: Path) -> tuple[int, int]:
    """Make `out` a data folder, whole or not at all. Returns how many corpora and documents it holds."""
    source = existing_store(data_dir)
    draft = None
    try:
        if out.exists() and not (out.is_dir() and not any(out.iterdir())):
            raise StartupError(f"{out} exists. Name a new or empty folder.")
        out.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=out))
        counts = _copy(source, draft / FILE_NAME)
        (draft / FILE_NAME).rename(out / FILE_NAME)
    except (OSError, apsw.Error) as error:
        raise StartupError(f"Cannot back {source} up to {out}: {error}.") from error
    finally:
        if draft:
            shutil.rmtree(draft)
    return counts


def _copy(source: Path, target: Path) -> tuple[int, int]:
    private_files.create_file(target)
    with closing(scrubbing.connect_scrubbing(target)) as copy:
        create_tables(copy)
        # Without this, a leaf page that becomes an interior page would keep a copy of its rows.
        copy.pragma("secure_delete", "on")
        copy.set_busy_timeout(30_000)
        copy.pragma("cache_size", -_CACHE_KIB)
        copy.execute("ATTACH ? AS source", (str(source),))
        with copy:
            copy.execute(_COPY_CORPORA)
            copy.execute("CREATE TEMP TABLE listed (seq INTEGER PRIMARY KEY)")
            logs = copy.execute("SELECT origin, head FROM main.bm25_corpora ORDER BY origin").fetchall()
            for origin, head in logs:
                _copy_rows(copy, {"origin": origin, "head": head})
        corpora, documents = copy.execute(
            "SELECT count(*), coalesce(sum(documents), 0) FROM main.bm25_corpora"
        ).get
    return corpora, documents


def _copy_rows(copy: apsw.Connection, log: dict[str, Any]) -> None:
    """Copy the rows that are live at the head of one corpus's log."""
    if copy.pragma("user_version", schema="source") > 1:
        sql = "SELECT start, bitmap FROM source.bm25_deletions WHERE killed > :origin AND killed <= :head"
        deletions: list[Any] = copy.execute(sql, log).fetchall()
        for start, bitmap in deletions:
            copy.executemany("INSERT INTO temp.listed VALUES (?)", zip(seq_bitmaps.members(start, bitmap)))
    copy.execute(_COPY_ROWS, log)
