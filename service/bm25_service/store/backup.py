"""A consistent copy of a store that may be in use. Deleted rows never reach it."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import apsw

from bm25_service import private_files
from bm25_service.errors import StartupError
from bm25_service.store import scrubbing
from bm25_service.store.sqlite import FILE_NAME, NEW_UID, create_tables, existing_store

# The corpora get new uids, since the copy's log will part from the original's and must never meet its
# segments. With no older segments, the copy needs no killed rows and no record of removed ones.
_COPY = f"""
    INSERT INTO main.bm25_corpora
        SELECT name, {NEW_UID}, settings, next_settings, origin, head, head, origin, documents, 0
        FROM source.bm25_corpora;
    INSERT INTO main.bm25_documents SELECT * FROM source.bm25_documents WHERE +killed IS NULL ORDER BY seq;
"""
_CACHE_KIB = 64 << 10  # the index of ids is filled in no order, and is slow once it outgrows the cache


def back_up(data_dir: Path, out: Path) -> tuple[int, int]:
    """Make `out` a data folder, whole or not at all. Returns how many corpora and documents it holds."""
    source, draft = existing_store(data_dir), None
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
        copy.pragma("secure_delete", "on")  # or a leaf that becomes an interior page keeps its rows
        copy.set_busy_timeout(30_000)
        copy.pragma("cache_size", -_CACHE_KIB)
        copy.execute("ATTACH ? AS source", (str(source),))
        with copy:
            copy.execute(_COPY)
        corpora, documents = copy.execute(
            "SELECT count(*), coalesce(sum(documents), 0) FROM main.bm25_corpora"
        ).get
    return corpora, documents
