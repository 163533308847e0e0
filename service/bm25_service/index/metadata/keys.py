"""Metadata values as byte strings whose order makes every filter condition a range of keys.

A key is a digest of the path, one letter for the type, and the value. The digest keeps keys short however
long and deep the path is.
"""

import hashlib
import re
import struct
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import repeat
from typing import Any

from bm25_service.arrays.lines import escaped

NUMBER, DATE, STRING, BOOLEAN, NULL, CONTAINER = b"n", b"d", b"s", b"b", b"z", b"c"
END = b"\xff"  # sorts after every value

# Two paths with one digest would be taken for the same path, and every key pays for a longer digest. With 96
# bits, a collision is not to be expected before some 2**48 paths. Digests are in hex, which has no newline.
_PATH_BYTES = 12
_ROOT = b"00" * _PATH_BYTES
VALUE_OFFSET = len(_ROOT) + 1

_CONTAINERS = {dict, list}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_EARLIEST = datetime.min.replace(tzinfo=UTC)


def path_key(dotted: str, parent: bytes = _ROOT) -> bytes:
    """Digest a path one name at a time, so that `a.b` and a `b` nested in `a` are the same path."""
    for name in dotted.split("."):
        parent = hashlib.blake2b(parent + name.encode(), digest_size=_PATH_BYTES).hexdigest().encode()
    return parent


def value_key(value: str | float | bool | None) -> bytes:
    if isinstance(value, str):
        return STRING + escaped(value.encode())
    if isinstance(value, bool):
        return BOOLEAN + (b"1" if value else b"0")
    return NULL if value is None else _number_key(value)


def date_key(text: str) -> bytes | None:
    """Return the key of an ISO 8601 date or time, which is UTC unless it says otherwise."""
    if not _ISO_DATE.match(text):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    # The extra day keeps the count positive for the earliest date in a time zone ahead of UTC.
    since = moment.replace(tzinfo=moment.tzinfo or UTC) - _EARLIEST + timedelta(days=1)
    return DATE + b"%016x" % (since // timedelta(microseconds=1))


def _number_key(number: float) -> bytes:
    """Encode a number so that keys sort as numbers do.

    The bits of floats sort properly once the sign bit of a positive one is set, and all bits of a negative
    one are flipped. A large integer may lie between two floats, so its offset from the nearest follows. For
    a 64-bit integer that fits in 16 bits, and adding 2**15 makes it positive.
    """
    nearest = float(number) + 0.0  # also turns -0.0 into 0.0
    bits: int = struct.unpack(">Q", struct.pack(">d", nearest))[0]
    rest = number - int(nearest) if isinstance(number, int) else 0
    sortable = bits ^ (2**64 - 1 if nearest < 0 else 2**63)
    return NUMBER + b"%016x%04x" % (sortable, rest + 2**15)


class KeyWriter:
    """Writes the keys of many documents as lines, and encodes the paths and values that repeat just once."""

    def __init__(self) -> None:
        self._path = lru_cache(maxsize=None)(path_key)
        self._scalar = lru_cache(maxsize=None, typed=True)(self._scalar_lines)

    def lines(self, entries: Iterable[tuple[str, Any]], parent: bytes = _ROOT) -> bytes:
        scalar = self._scalar
        container = self._container_lines
        return b"".join(
            [
                (container if type(value) in _CONTAINERS else scalar)(parent, name, value)
                for name, value in entries
            ]
        )

    def _container_lines(self, parent: bytes, name: str, value: dict[str, Any] | list[Any]) -> bytes:
        path = self._path(name, parent)
        inside = (
            self.lines(value.items(), path)
            if isinstance(value, dict)
            else self.lines(zip(repeat(name), value), parent)
        )
        return path + CONTAINER + b"\n" + inside

    def _scalar_lines(self, parent: bytes, name: str, value: str | float | bool | None) -> bytes:
        path = self._path(name, parent)
        date = date_key(value) if isinstance(value, str) else None
        return path + value_key(value) + b"\n" + (path + date + b"\n" if date else b"")
