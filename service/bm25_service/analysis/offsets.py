"""Trace forms back to the characters of the text that they came from."""

import unicodedata
from collections.abc import Sequence
from functools import partial

import numpy as np

from bm25_service.analysis.scanner import Pieces
from bm25_service.arrays.string_rows import starts_of

_nfkc = partial(unicodedata.normalize, "NFKC")


def traced(texts: Sequence[str], words: Pieces, normalized: bytes, forms: Pieces) -> Pieces:
    """Locate in the texts the `forms` that were cut from the texts' words, once those were `normalized`."""
    located = words.refined(forms)  # this is right for each word that is still as it was typed
    scanned = words.lines.decode()
    typed_size = np.diff(words.spans).sum()
    if normalized == words.lines and typed_size == len(scanned) - len(words.spans):
        return located

    form_starts = starts_of(forms.counts).tolist()
    rows = np.repeat(np.arange(len(texts)), words.counts).tolist()
    spellings = zip(
        rows, words.spans.tolist(), scanned.split("\n"), normalized.decode().split("\n"), strict=False
    )
    for number, (row, (start, end), word, normal) in enumerate(spellings):
        typed = texts[row][start:end]
        if typed != normal:
            its_forms = slice(form_starts[number], form_starts[number + 1])
            inner = forms.spans[its_forms]
            sources = start + np.array(_origins(typed, word))
            located.spans[its_forms, 0] = sources[inner[:, 0], 0]
            located.spans[its_forms, 1] = sources[inner[:, 1] - 1, 1]
    return located


def _origins(typed: str, word: str) -> list[tuple[int, int]]:
    """Return the span in `typed` of each character that `word` has once it is normalised.

    `typed` is the word as it is in the text, with any characters that the scanner dropped. Characters that
    normalise together form a cluster, and share its span.
    """
    clusters: list[tuple[str, int, int]] = []
    at = -1
    for character in word:
        at = typed.index(character, at + 1)
        if clusters and not _stands_apart(clusters[-1][0], character):
            cluster, start, _ = clusters.pop()
            clusters.append((cluster + character, start, at + 1))
        else:
            clusters.append((character, at, at + 1))
    return [(start, end) for cluster, start, end in clusters for _ in _nfkc(cluster)]


def _stands_apart(cluster: str, following: str) -> bool:
    """Say whether the following character is normalised independently of the cluster before it."""
    alone = _nfkc(following)
    return not unicodedata.combining(alone[0]) and _nfkc(cluster + following) == _nfkc(cluster) + alone
