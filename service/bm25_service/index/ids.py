"""Documents by id, without asking the store."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bm25_service.analysis.streams import Stream
from bm25_service.analysis.vocabulary import intern
from bm25_service.jit import Array, frozen


class IdIndex(NamedTuple):
    ids: Stream  # one token for each document
    docs: Array  # for each id its last document, since any earlier one has been replaced


def id_lines(ids: Iterable[str]) -> bytes:
    # UTF-8 never uses these two bytes, so one can stand for a newline while the other parts the ids.
    return b"\xff".join([*map(str.encode, ids), b""]).replace(b"\n", b"\xfe").replace(b"\xff", b"\n")


def id_stream(ids: Iterable[str]) -> Stream:
    tokens, vocabulary = intern(id_lines(ids))
    return Stream(vocabulary, tokens, frozen(np.arange(len(tokens) + 1, dtype=np.uint32)))


def build_id_index(ids: Stream) -> IdIndex:
    docs = np.zeros(ids.vocabulary.size, np.uint32)
    np.maximum.at(docs, frozen(ids.tokens), ids.starts[:-1])
    return IdIndex(ids, frozen(docs))
