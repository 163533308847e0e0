"""Settings that are too long to read for every request, as those with thousands of synonyms are.

Their JSON begins with a digest of the rest. A request reads only that *head*, and takes the whole text from
memory if the process has read it before.
"""

import hashlib
import threading

from cachetools import LRUCache

LONG = 2048  # bytes; reading fewer costs no more than a look-up does
KEPT_CHARACTERS = 8 << 20  # in each process; enough for 40 corpora with 5,000 groups of synonyms each

_START = '{"digest":"'
_DIGEST_CHARACTERS = 32
_HEAD = len(_START) + _DIGEST_CHARACTERS  # no whole settings are this short

ABRIDGED = f"CASE WHEN octet_length(settings) > {LONG} THEN substr(settings, 1, {_HEAD}) ELSE settings END"

_lock = threading.Lock()
_by_head: LRUCache[str, str] = LRUCache(KEPT_CHARACTERS, len)


def with_digest(settings: bytes) -> str:
    """The text to store for a JSON object."""
    if len(settings) <= LONG:
        return settings.decode()
    digest = hashlib.sha256(settings).hexdigest()[:_DIGEST_CHARACTERS]
    return f'{_START}{digest}",{settings[1:].decode()}'


def key_of(settings: str) -> str:
    """Equal only for equal settings, and quick to compare if they have a digest."""
    return settings[:_HEAD] if settings.startswith(_START) else settings


def is_head(settings: str) -> bool:
    return len(settings) == _HEAD


def recall(head: str) -> str | None:
    with _lock:
        return _by_head.get(head)


def remember(settings: str) -> None:
    """Settings that an earlier version stored have no digest, and are read each time."""
    if settings.startswith(_START) and len(settings) <= KEPT_CHARACTERS:
        with _lock:
            _by_head[settings[:_HEAD]] = settings
