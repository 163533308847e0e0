"""A segment as one file: a checksum, a line of JSON that names its version and arrays, then the arrays."""

import fcntl
import logging
import math
import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, get_type_hints

import msgspec
import numpy as np

from bm25_service.index.segment import Segment
from bm25_service.jit import Array
from bm25_service.mapped_files import map_file
from bm25_service.private_files import open_for_writing

# A process can map only so many files, and a service may have thousands of small corpora. Files under this
# size are therefore read into memory, where each process pays at most 1 MiB for its copy of one.
SMALL_FILE = 1 << 20

VERSION = 2  # of the format. There is no reader for any other: such a file is built again from the store.

_PREFIX = struct.Struct("<IQ")  # the CRC-32 of all that follows the prefix, and the file's size
_ALIGNMENT = 64  # every array starts on a cache line

# Verifying a checksum reads the whole file, which is too slow to do at each use. So a file that is known to
# be whole gets these access and modification times, an arbitrary moment in 2001. Any write replaces them, as
# does each start of the service, and one `stat` then shows that the file needs checking.
_UNTOUCHED = (10**18, 10**18)


def write_segment(segment: Segment, path: Path) -> None:
    """Write a draft, sync it and rename it, so that after a crash the file is either whole or absent."""
    arrays = dict(_named_arrays(segment))
    distinct = {id(array): array for array in arrays.values()}  # an array with two names is written once
    offsets = {}
    size = 0
    for identity, array in distinct.items():
        offsets[identity] = size
        size = _aligned(size + array.nbytes)
    entries = {name: (array.dtype.str, array.shape, offsets[id(array)]) for name, array in arrays.items()}
    table = msgspec.json.encode({"version": VERSION, "arrays": entries}) + b"\n"

    draft = path.with_suffix(".draft")
    try:
        with open_for_writing(draft) as file:
            checksum = 0
            file.seek(_PREFIX.size)
            for part in (
                memoryview(table),
                *(array.reshape(-1).view(np.uint8).data for array in distinct.values()),
            ):
                file.write(part)
                padding = bytes(_aligned(file.tell()) - file.tell())
                file.write(padding)
                checksum = zlib.crc32(padding, zlib.crc32(part, checksum))
            size = file.tell()
            file.seek(0)
            file.write(_PREFIX.pack(checksum, size))
            file.flush()
            os.utime(draft, ns=_UNTOUCHED)
            os.fsync(file.fileno())
        draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)


class SegmentFile(NamedTuple):
    path: str
    inode: int
    modified: int  # the file's time when it was found whole

    def is_unchanged(self) -> bool:
        try:
            status = os.stat(self.path)  # noqa: PTH116 (every query does this, and Path doubles its cost)
        except FileNotFoundError:
            return False
        return status.st_ino == self.inode and status.st_mtime_ns == self.modified


def read_segment(path: Path) -> tuple[Segment, SegmentFile]:
    """Open a segment. Raise FileNotFoundError if its file is gone, or was unusable and is now removed."""
    checked = check_if_touched(path)
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        data = file.read() if status.st_size < SMALL_FILE else map_file(file.fileno(), status.st_size)
        file.seek(_PREFIX.size)
        table = file.readline()
    header = msgspec.json.decode(table)
    if "version" not in header or header["version"] != VERSION:
        path.unlink(missing_ok=True)
        raise FileNotFoundError(path)
    start = _aligned(_PREFIX.size + len(table))

    @cache  # two names for one array stay one array
    def array_at(dtype: str, offset: int, *shape: int) -> Array:
        return np.frombuffer(data, dtype, math.prod(shape), start + offset).reshape(shape)

    arrays = {
        name: array_at(dtype, offset, *shape) for name, (dtype, shape, offset) in header["arrays"].items()
    }
    return _from_named_arrays(Segment, arrays), checked


def check_if_touched(path: Path) -> SegmentFile:
    """Kernels trust their arrays and must never see damage, so this comes before any use of a file.

    Raise FileNotFoundError if the file is gone, or was damaged and is now removed.
    """
    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # If several want the file at once, one checks it for all.
        status = os.fstat(file.fileno())
        modified = status.st_mtime_ns
        if modified != _UNTOUCHED[1]:
            _check(path, file)
            # Only its owner may set a file's times. Under another user id, each process checks for itself.
            with suppress(PermissionError):
                os.utime(file.fileno(), ns=_UNTOUCHED)
                modified = _UNTOUCHED[1]
    return SegmentFile(str(path), status.st_ino, modified)


def require_check(path: Path) -> None:
    """Have the file checked before its next use. A failing disk can damage it and leave its times alone."""
    os.utime(path)


def _check(path: Path, file: BinaryIO) -> None:
    """Remove the file and raise, unless its checksum holds."""
    prefix = file.read(_PREFIX.size)
    checksum = 0
    while part := file.read(1 << 18):
        checksum = zlib.crc32(part, checksum)
    if len(prefix) < _PREFIX.size or _PREFIX.unpack(prefix) != (checksum, file.tell()):
        path.unlink()
        logging.getLogger(__name__).warning("%s is damaged and will be rebuilt from the store", path)
        raise FileNotFoundError(path)


def byte_size(segment: Segment) -> int:
    return sum({id(array): array.nbytes for _, array in _named_arrays(segment)}.values())


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT


def _named_arrays(tree: Any, prefix: str = "") -> Iterator[tuple[str, Array]]:
    """Yield the arrays of nested named tuples, with names such as `text.tokens.codes`."""
    for name, branch in zip(tree._fields, tree, strict=True):
        if isinstance(branch, tuple):
            yield from _named_arrays(branch, f"{prefix}{name}.")
        else:
            yield prefix + name, branch


def _from_named_arrays(kind: Any, arrays: dict[str, Array], prefix: str = "") -> Any:
    """Undo `_named_arrays`, by following the annotations of the named tuple `kind`."""
    return kind(
        *[
            _from_named_arrays(branch, arrays, f"{prefix}{name}.")
            if hasattr(branch, "_fields")
            else arrays[prefix + name]
            for name, branch in _branches(kind).items()
        ]
    )


@cache
def _branches(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind)
