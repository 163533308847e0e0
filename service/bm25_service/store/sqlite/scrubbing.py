"""Connections that keep deleted rows out of SQLite's file.

`secure_delete` zeroes a row where it lies when it is deleted. But when SQLite moves rows between pages, it
leaves old copies in the unallocated middle of a page, and nothing erases those. So only one kind of
connection may write the main file, and it zeroes that space in every page on the way. SQLite never reads it.
The page layout is from "Database File Format" (sqlite.org/fileformat2.html), under "B-tree Pages".
"""

import struct
from pathlib import Path
from typing import Any

import apsw

# A page is recognised by its first byte. Overflow and freelist pages start with a four-byte page number, so
# up to this many pages (512 GiB) their first byte is 0 or 1, which is no kind of b-tree page.
MAX_PAGES = (1 << 25) - 1

_INDEX_INTERIOR, _INDEX_LEAF, _TABLE_LEAF = 2, 10, 13  # a table's interior pages hold only seqs
_HEADER_BYTES = {_INDEX_INTERIOR: 12, _INDEX_LEAF: 8, _TABLE_LEAF: 8}
_HEADER = struct.Struct(">BxxHH")  # the page's kind, its number of cells, and where their content starts
_VFS_NAME = "bm25-scrubbing"


def connect(path: Path) -> apsw.Connection:
    """Connect for transactions. This writes only the write-ahead log and never checkpoints."""
    connection = apsw.Connection(str(path))
    connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
    connection.wal_autocheckpoint(0)
    connection.set_busy_timeout(30_000)
    connection.pragma("secure_delete", "on")
    return connection


def connect_scrubbing(path: Path) -> apsw.Connection:
    """Connect for checkpoints and copies. Every page passes through Python, which is too slow for queries."""
    return apsw.Connection(str(path), vfs=_VFS_NAME)


def _scrubbed(page: bytes) -> bytes:
    """The page with zeros between the end of its cell pointers and the start of its cells."""
    kind, cells, content_start = _HEADER.unpack_from(page)
    # A pointer map may also start with a 2, but four zeros follow it, and an interior page is never empty.
    if kind not in _HEADER_BYTES or (kind == _INDEX_INTERIOR and not cells):
        return page
    pointers_end = _HEADER_BYTES[kind] + 2 * cells
    return page[:pointers_end].ljust(content_start, b"\0") + page[max(pointers_end, content_start) :]


class _MainFile(apsw.VFSFile):
    def xWrite(self, data: Any, offset: int) -> None:  # noqa: N802
        """SQLite writes the main file one whole page at a time."""
        super().xWrite(_scrubbed(bytes(data)), offset)


class _Vfs(apsw.VFS):
    def xOpen(self, name: str | apsw.URIFilename | None, flags: list[int]) -> apsw.VFSFile:  # noqa: N802
        kind = _MainFile if flags[0] & apsw.SQLITE_OPEN_MAIN_DB else apsw.VFSFile
        return kind("", name, flags)


_VFS = _Vfs(_VFS_NAME, base="")  # registered for as long as this object lives
