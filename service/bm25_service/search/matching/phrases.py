"""Phrases, checked against a document's tokens. Only documents that could enter the top are checked."""

from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.index.segment_reader import SegmentReader, within
from bm25_service.jit import Array, step
from bm25_service.search.scoring.scorer import field_tokens, is_word


class Phrases(NamedTuple):
    """Phrases of two words or more."""

    words: Array  # [word, part], phrase after phrase
    starts: Array  # where each phrase starts in `words`
    suspects: Array  # [phrase, bitmap of slots]: the documents that hold all its words in one field
    wanted: Array  # whether a hit must hold the phrase, or must not


NO_PHRASES = Phrases(
    np.empty((0, 0), np.int64), np.zeros(1, np.int64), np.empty((0, 0), np.int64), np.empty(0, bool)
)


@step
def satisfies(phrases: Phrases, segment: SegmentReader, segment_number: int, fields: Array, doc: int) -> bool:
    for phrase in range(len(phrases.wanted)):
        held = False
        if bitmaps.has(within(segment, phrases.suspects[phrase]), doc):
            words = phrases.words[phrases.starts[phrase] : phrases.starts[phrase + 1], segment_number]
            for field in fields:
                held = held or _holds(segment, field_tokens(segment, doc, field), words)
        if held != phrases.wanted[phrase]:
            return False
    return True


@step
def _holds(segment: SegmentReader, tokens: Array, words: Array) -> bool:
    places = len(tokens) - len(words) + 1
    # Most documents lack even the first two words in a row, and this loop compiles to vector code.
    opened = False
    for at in range(places):
        opened |= is_word(segment.postings, words[0], tokens[at]) & is_word(
            segment.postings, words[1], tokens[at + 1]
        )
    if opened:
        for at in range(places):
            length = 0
            while length < len(words) and is_word(segment.postings, words[length], tokens[at + length]):
                length += 1
            if length == len(words):
                return True
    return False
