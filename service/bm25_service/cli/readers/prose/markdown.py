"""Markdown, as CommonMark with tables. The text stays as it was written. The parser finds its blocks."""

import re
from collections.abc import Iterator
from itertools import accumulate

from markdown_it import MarkdownIt

from bm25_service.cli.readers.prose.content import Block, Content, Kind
from bm25_service.cli.readers.prose.front_matter import split_front_matter
from bm25_service.cli.readers.prose.plain_text import without_embedded_data
from bm25_service.cli.readers.sources import Source

# Parsing emphasis and links takes most of the time, and only headings need it.
_BLOCK_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE_PARSER = MarkdownIt("commonmark")
_KINDS: dict[str, Kind] = {
    "paragraph_open": "prose",
    "html_block": "prose",
    "fence": "code",
    "code_block": "code",
}
_HTML_HEADING = re.compile(r"\s*<h([1-6])\b[^>]*>(.{0,1000})</h\1>\s*", re.IGNORECASE | re.DOTALL)
_MAX_HEADING_MARKUP = 1000  # characters; a title shows less than that of a heading


def parse(source: Source, encoding: str) -> Content:
    whole = source.text(encoding)
    metadata, body_start = split_front_matter(source.name, whole)
    text = without_embedded_data(whole[body_start:])
    first_line = 1 + whole.count("\n", 0, body_start)
    offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    # Of two blocks that start on one line, the later is the more exact.
    by_line = {0: Block(0)} | dict(_blocks(text, offsets))
    blocks = [
        block._replace(start=min(offsets[line], len(text)), line=first_line + line)
        for line, block in sorted(by_line.items())
    ]
    return Content(text, blocks, str(metadata.get("title") or ""), metadata)


def _blocks(text: str, offsets: list[int]) -> Iterator[tuple[int, Block]]:
    """Each block with the index of its first line. Its place in the text is left to the caller."""
    header = ""
    table_line = None
    tokens = _BLOCK_PARSER.parse(text)
    for index, token in enumerate(tokens):
        if not token.map:
            continue
        line, end_line = token.map
        html_heading = token.type == "html_block" and _HTML_HEADING.fullmatch(token.content)
        if token.type == "heading_open":
            yield line, _heading(int(token.tag[1]), tokens[index + 1].content)
            yield end_line, Block(0)
        elif html_heading:
            yield line, _heading(int(html_heading[1]), html_heading[2])
            yield end_line, Block(0)
        elif token.type == "table_open":
            table_line = line
            header = text[offsets[line] : offsets[line + 2]].lstrip()  # the names, and the rule under them
            yield line, Block(0, "lead")
            yield end_line, Block(0)
        elif token.type == "tr_open" and line != table_line:
            yield line, Block(0, "row", header=header)
        elif token.type in _KINDS:
            yield line, Block(0, _KINDS[token.type])


def _heading(level: int, markup: str) -> Block:
    [inline] = _INLINE_PARSER.parseInline(markup[:_MAX_HEADING_MARKUP].replace("\n", " "))
    words = [part.content for part in inline.children or () if part.type in ("text", "code_inline")]
    return Block(0, "heading", level=level, heading="".join(words))
