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

import numpy as np

from bm25_service.jit import Array, step

Scalar = str | float | bool

# The types, in the order in which they sort. The last three are the *scalars*. A string that is a date has
# two keys, one of each type. A list or an object has a key without a value, and the keys of what it holds.
DATE, CONTAINER, NULL, BOOLEAN, NUMBER, STRING = b"D", b"L", b"N", b"b", b"n", b"s"
END = b"\xff"  # sorts after every value
NEXT = b"\0"  # appended to a key, this gives the smallest key after it

# Two paths with one digest would be taken for the same path, and every key pays for a longer digest. With 96
# bits, a collision is not to be expected before some 2**48 paths. Digests are in hex, which has no newline.
_PATH_BYTES = 12
_ROOT = b"00" * _PATH_BYTES
TYPE_OFFSET = len(_ROOT)
VALUE_OFFSET = TYPE_OFFSET + 1

# Keys travel as lines, so a string's bytes from the newline upwards are raised by one. Strings then still
# sort by code point. UTF-8 never uses the highest bytes, so nothing reaches END.
_PLAIN_BYTES, _RAISED_BYTES = bytes(range(10, 254)), bytes(range(11, 255))
_RAISE = bytes.maketrans(_PLAIN_BYTES, _RAISED_BYTES)
_LOWER = bytes.maketrans(_RAISED_BYTES, _PLAIN_BYTES)

_CONTAINERS = {dict, list}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SIGN_BIT = -(1 << 63)
_DATE_TYPE, _DIGIT_0, _DIGIT_A = DATE + b"0a"


def path_key(dotted: str, parent: bytes = _ROOT) -> bytes:
    """Digest a path one name at a time, so that `a.b` and a `b` nested in `a` are the same path."""
    for name in dotted.split("."):
        parent = hashlib.blake2b(parent + name.encode(), digest_size=_PATH_BYTES).hexdigest().encode()
    return parent


def value_key(value: Scalar | None) -> bytes:
    if isinstance(value, str):
        return STRING + string_bytes(value)
    if isinstance(value, bool):
        return BOOLEAN + (b"1" if value else b"0")
    return NULL if value is None else _number_key(value)


def string_bytes(text: str) -> bytes:
    """Encode a text as it stands in a key."""
    return text.encode().translate(_RAISE)


def scalar_of(key: bytes) -> Scalar:
    """Undo `value_key`. A whole number comes back as an integer, however it was written."""
    if key.startswith(STRING):
        return key[1:].translate(_LOWER).decode()
    if key.startswith(BOOLEAN):
        return key[1:] == b"1"
    sortable = int(key[1:17], 16)
    bits = sortable ^ (2**63 if sortable >> 63 else 2**64 - 1)
    nearest: float = struct.unpack(">d", bits.to_bytes(8))[0]
    if nearest.is_integer() and -(2**63) <= nearest <= 2**64:
        return int(nearest) + int(key[17:], 16) - 2**15
    return nearest


@step
def is_date(lines: Array, start: int) -> bool:
    """Say whether the key that starts here has the type DATE."""
    return bool(lines[start + TYPE_OFFSET] == _DATE_TYPE)


@step
def seconds_of(lines: Array, start: int) -> float:
    """Read the key of a date or a number that starts here, as Unix seconds."""
    sortable = 0
    for digit in lines[start + VALUE_OFFSET : start + VALUE_OFFSET + 16]:
        sortable = sortable << 4 | (digit - _DIGIT_0 if digit < _DIGIT_A else digit - _DIGIT_A + 10)
    if is_date(lines, start):
        return (sortable ^ _SIGN_BIT) / 1e6
    return float(np.int64(sortable ^ _SIGN_BIT if sortable < 0 else ~sortable).view(np.float64))


def parse_date(text: str) -> datetime | None:
    """Read an ISO 8601 date or time, which is UTC unless it says otherwise."""
    if not _ISO_DATE.match(text):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def date_key(text: str) -> bytes | None:
    """Return the key of a date: its microseconds since 1970, plus 2**63 to make them positive."""
    moment = parse_date(text)
    if moment is None:
        return None
    return DATE + b"%016x" % ((moment - _UNIX_EPOCH) // timedelta(microseconds=1) + 2**63)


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

    def _scalar_lines(self, parent: bytes, name: str, value: Scalar | None) -> bytes:
        path = self._path(name, parent)
        date = date_key(value) if isinstance(value, str) else None
        return path + value_key(value) + b"\n" + (path + date + b"\n" if date else b"")
