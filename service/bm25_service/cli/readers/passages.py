"""Cuts a text into passages at its most natural breaks.

Sizes are in characters because Chinese, Japanese and Thai put no spaces between words.
"""

import re
from collections.abc import Iterator

# Best first. A passage ends where a match does.
_BREAKS = [
    re.compile(r"\n(?=#{1,6} )"),  # before a Markdown heading
    re.compile(r"\n[^\S\n]*\n"),  # between paragraphs
    re.compile(r"[.!?।؟][\"'”’)]*\s|[。！？]"),  # after a sentence
    re.compile(r"\n"),
    re.compile(r"[\s，、]"),
]
_SPACE = re.compile(r"\s*")


def cut(text: str, limit: int) -> Iterator[str]:
    """At least one passage, none over `limit` characters. Only the space between them is lost."""
    text = text.strip()
    start = 0
    while len(text) - start > limit:
        end = _best_break(text, start, limit)
        yield text[start:end].rstrip()
        start = space.end() if (space := _SPACE.match(text, end)) else end
    yield text[start:]


def _best_break(text: str, start: int, limit: int) -> int:
    # A break in the first half would leave a scrap, so there it only beats cutting through a word.
    choices = [(pattern, start + limit // 2) for pattern in _BREAKS] + [(_BREAKS[-1], start)]
    for pattern, earliest in choices:
        if ends := [match.end() for match in pattern.finditer(text, earliest, start + limit)]:
            return ends[-1]
    return start + limit
