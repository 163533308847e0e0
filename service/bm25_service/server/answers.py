"""Sends answers, and bounds the memory of those that their callers have not read yet."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from bm25_service.errors import OverloadedError

Send = Callable[[dict[str, Any]], Awaitable[None]]

# A long answer is sent in pieces of this size. The connection then never holds a copy of more than one, and
# each piece that leaves shows that the caller is still reading. An answer of one piece is short: it goes
# to the socket's buffer at once, so it is neither counted nor refused.
_PIECE_BYTES = 1 << 17


class Answer(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


class Outbox:
    """The long answers that a worker is sending. Those of one corpus may take half of `max_bytes`."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._total_bytes = 0
        self._corpus_bytes: Counter[str] = Counter()

    def check_room(self, corpus: str, size: int) -> None:
        """Refuse a long answer while the outbox is full. An answer of any size fits one that is not."""
        is_full = self._total_bytes >= self._max_bytes or 2 * self._corpus_bytes[corpus] >= self._max_bytes
        if is_full and size > _PIECE_BYTES:
            raise OverloadedError

    async def send(self, corpus: str, answer: Answer, send: Send) -> None:
        await send({"type": "http.response.start", "status": answer.status, "headers": answer.headers})
        size = len(answer.body)
        if size <= _PIECE_BYTES:
            await send({"type": "http.response.body", "body": answer.body})
            return
        self._count(corpus, size)
        try:
            for start in range(0, size, _PIECE_BYTES):
                end = start + _PIECE_BYTES
                piece = answer.body[start:end]
                await send({"type": "http.response.body", "body": piece, "more_body": end < size})
        finally:
            self._count(corpus, -size)

    def _count(self, corpus: str, size: int) -> None:
        self._total_bytes += size
        self._corpus_bytes[corpus] += size
        if not self._corpus_bytes[corpus]:
            del self._corpus_bytes[corpus]
