"""Keeps the holder of a token from reading or forging the cursors of `fetch`.

A cursor is a place in a corpus's log, so two of them show how much others wrote in between. For a token it is
therefore encrypted, in the manner of SIV (RFC 5297) with HMAC: a tag of the place proves it genuine, and a
digest of that tag masks the place. Each half has 64 bits.
"""

import hmac

from bm25_service.api.grants import Grant
from bm25_service.errors import invalid

_HALF = 1 << 64


def hide_cursor(cursor: str | None, grant: Grant) -> str | None:
    if cursor is None or not grant.is_token:
        return cursor
    place = int(cursor)
    tag = _digest(grant, "tag", place)
    masked = place ^ _digest(grant, "mask", tag)
    return str(tag * _HALF + masked)


def read_cursor(cursor: str | None, grant: Grant) -> int:
    """The place that a caller's cursor stands for, which is 0 for the first page."""
    if cursor is None or not grant.is_token:
        return int(cursor or 0)
    tag, masked = divmod(int(cursor), _HALF)
    place = masked ^ _digest(grant, "mask", tag)
    if not hmac.compare_digest(str(tag), str(_digest(grant, "tag", place))):
        raise invalid("Must be the cursor of an earlier page.", "cursor")
    return place


def _digest(grant: Grant, purpose: str, number: int) -> int:
    """The spaces keep the message from ever being the signed part of a JWT, which has the same key."""
    message = f"cursor {purpose} {number}".encode()
    return int.from_bytes(hmac.digest(grant.key.encode(), message, "sha256")[:8])
