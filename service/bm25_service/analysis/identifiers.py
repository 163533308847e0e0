"""Names that punctuation holds together: `ERR_CONN_42`, `10.2.3`, `C++`, `ana@example.org`."""

from collections.abc import Sequence

import numpy as np
import regex

from bm25_service.analysis.characters import CJK_SET, IGNORED_SET, UNSPACED_SET, WORD_SET
from bm25_service.analysis.scanner import MAX_MARKS, Pieces

_LETTER = f"[{WORD_SET}--{CJK_SET}--{UNSPACED_SET}]"
_WORD = rf"(?:{_LETTER}++[\p{{M}}{IGNORED_SET}]{{0,{MAX_MARKS}}}+)++"
# A compound is words joined by `_`, `.`, `@` or `-`. A `+` joins only before an `@`, as in an email address,
# whose local part has at most 64 characters. `++` or `#` may end it, unless three letters or digits follow:
# `C++17` has a suffix, and `page#anchor` has none. The pattern also matches plain words, which are dropped
# later. Failing on them would make the search start again at each letter, and take quadratic time.
_COMPOUND = regex.compile(
    rf"(?V1){_WORD}(?:(?:_++|[.@-]|\+(?=[\w.-]{{1,64}}+@))(?P<last>{_WORD}))*+"
    rf"(?P<suffix>(?<=\p{{L}})(?:\+\+|#)(?!{_LETTER}{{3}}))?"
)
_SNAKE_CASE = regex.compile(rf"(?V1){_WORD}(?:_++{_WORD})*+")
_JOINT = regex.compile(r"[_.@+#-]")
_SUFFIXED = regex.compile(r"[^_.@+#-]++(?:\+\+|#)")
_IGNORED = regex.compile(IGNORED_SET)
# Only stretches between spaces that have a joint after their first character can hold an identifier.
_STRETCH = regex.compile(r"(?a)(?<!\S)\S[^\s_.@+#-]*+(?:[_.@+-]\S|#)\S*+")


def is_identifier(form: str) -> bool:
    return _JOINT.search(form) is not None


def is_suffixed(form: str) -> bool:
    """Say whether it is one word with `++` or `#`, which a phrase cannot find by its parts alone."""
    return _SUFFIXED.fullmatch(form) is not None


def with_identifiers(words: Pieces, texts: Sequence[str]) -> Pieces:
    """Add each text's identifiers after its words, where they do not come between the words of a phrase."""
    found = [(row, start, end) for row, text in enumerate(texts) for start, end in _spans(text)]
    if not found:
        return words
    lines = words.lines.split(b"\n")[:-1]
    lines += [_IGNORED.sub("", texts[row][start:end]).encode() for row, start, end in found]
    table = np.array(found, np.uint32)
    rows = np.concatenate([np.repeat(np.arange(len(texts)), words.counts), table[:, 0]])
    order = np.argsort(rows, kind="stable")
    return Pieces(
        b"\n".join([*map(lines.__getitem__, order.tolist()), b""]),
        np.concatenate([words.spans, table[:, 1:]])[order],
        np.bincount(rows, minlength=len(texts)).astype(np.uint32),
    )


def _spans(text: str) -> list[tuple[int, int]]:
    """Find compounds and names within them, like `ERR_42` in `errors.ERR_42` or `C++` in `Visual-C++`."""
    spans = set()
    for stretch in _STRETCH.finditer(text):
        for compound in _COMPOUND.finditer(text, *stretch.span()):
            spans.add(compound.span())
            if compound["last"] and compound["suffix"]:
                spans.add((compound.start("last"), compound.end()))
        spans.update(name.span() for name in _SNAKE_CASE.finditer(text, *stretch.span()))
    return sorted((start, end) for start, end in spans if is_identifier(text[start:end]))
