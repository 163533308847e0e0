"""Reads text and Markdown files, whole or cut into passages at their most natural breaks.

Sizes are in characters because Chinese, Japanese and Thai put no spaces between words.
"""

import re
from collections.abc import Iterator

from bm25_service.cli.readers.records import Place, ReadError, ReadOptions, Record

# These are the places to cut, best first. A passage ends where a match does.
_BREAKS = [
    re.compile(r"\n(?=#{1,6} )"),  # before a Markdown heading
    re.compile(r"\n[^\S\n]*\n"),  # between paragraphs
    re.compile(r"[.!?।؟][\"'”’)]*\s|[。！？]"),  # after a sentence
    re.compile(r"\n"),
    re.compile(r"[\s，、]"),
]
_SPACE = re.compile(r"\s*")


def passage_id(file: str, position: int) -> str:
    """A whole file is its own first passage, so that loading it either way replaces the other."""
    return f"{file}#{position}" if position else file


def read_text(file: str, lines: Iterator[str], read_options: ReadOptions) -> Iterator[Record]:
    text = "".join(lines)
    if "\0" in text:
        raise ReadError(file, f"holds NUL bytes, so it is not {read_options.encoding} text; see --encoding")
    passages = cut(text, read_options.passage_chars) if read_options.passage_chars else [text]
    for position, passage in enumerate(passages):
        metadata = {"source": file, "position": position}
        document = {"id": passage_id(file, position), "text": passage, "metadata": metadata}
        yield Record(document, Place(file, position, "passage"), text_file=file)


def cut(text: str, limit: int) -> Iterator[str]:
    """Yields at least one passage, none over `limit` characters. Only space between them is lost."""
    text = text.strip()
    start = 0
    while len(text) - start > limit:
        end = _best_break(text, start, limit)
        yield text[start:end].rstrip()
        start = space.end() if (space := _SPACE.match(text, end)) else end
    yield text[start:]


def _best_break(text: str, start: int, limit: int) -> int:
    # A break in the first half would leave a scrap of a passage, so the second half is searched first.
    # The first half is used only to avoid cutting through a word.
    choices = [(pattern, start + limit // 2) for pattern in _BREAKS] + [(_BREAKS[-1], start)]
    for pattern, earliest in choices:
        if ends := [match.end() for match in pattern.finditer(text, earliest, start + limit)]:
            return ends[-1]
    return start + limit
