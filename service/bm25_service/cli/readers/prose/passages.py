"""Cuts a file's content into passages along its structure. Only white space between them is lost.

A heading starts a new passage, and so does a page. Within such a section, cuts fall between blocks where
they can. Sizes are in characters because Chinese, Japanese and Thai put no spaces between words.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bm25_service.cli.readers.prose.content import Block, Content

# These are the places to cut within a block, best first. A passage ends where a match does.
_PARAGRAPH = re.compile(r"\n[^\S\n]*\n")
_TOP_LEVEL = re.compile(r"\n[^\S\n]*\n(?=\S)")  # in code, this is between two definitions
_SENTENCE = re.compile(r"[.!?।؟][\"'”’)]*\s|[。！？]")
_LINE = re.compile(r"\n")
_WORD = re.compile(r"[\s，、]")
_PROSE_BREAKS = (_PARAGRAPH, _SENTENCE, _LINE, _WORD)
_CODE_BREAKS = (_TOP_LEVEL, _PARAGRAPH, _LINE, _SENTENCE, _WORD)
_TEXT = re.compile(r"\S")


class Passage(NamedTuple):
    text: str
    headings: tuple[str, ...]  # those that it stands under, highest first
    citation: dict[str, int]  # the `line` or `page` on which it starts, if the format has one


def cut(content: Content, limit: int | None) -> list[Passage]:
    """Returns at least one passage. Without a limit, only a file that has pages is cut."""
    first_heading = [block.heading for block in content.blocks if block.kind == "heading"][:1]
    whole = Passage(
        content.text, tuple(first_heading), _citation(content.blocks[0]) if content.blocks else {}
    )
    if limit is None and "page" not in whole.citation:
        return [whole]
    passages: list[Passage] = []
    trail: list[Block] = []
    for blocks, end in _sections(content):
        for heading in (block for block in blocks if block.kind == "heading"):
            trail = [*(above for above in trail if above.level < heading.level), heading]
        section = _Section(content.text, blocks, end, limit or len(content.text))
        passages += section.passages(tuple(block.heading for block in trail))
    return passages or [whole._replace(text="")]


def cut_text(text: str, limit: int) -> list[str]:
    return [passage.text for passage in cut(Content(text, [Block(0)]), limit)]


def _citation(block: Block, lines_within: int = 0) -> dict[str, int]:
    if block.page:
        return {"page": block.page}
    return {"line": block.line + lines_within} if block.line else {}


def _sections(content: Content) -> Iterator[tuple[list[Block], int]]:
    """Each run of headings with the blocks under it, and the offset at which they end."""
    section: list[Block] = []
    for block, following in pairwise([*content.blocks, Block(len(content.text))]):
        if block.kind != "heading" and not _TEXT.search(content.text, block.start, following.start):
            continue
        has_text = section and section[-1].kind != "heading"
        if has_text and (block.kind == "heading" or block.page != section[-1].page):
            yield section, block.start
            section = []
        section.append(block)
    if section:
        yield section, len(content.text)


class _Section:
    def __init__(self, text: str, blocks: list[Block], end: int, limit: int) -> None:
        first = blocks[0].start
        self._text = text[first:end].rstrip()
        self._blocks = blocks
        self._starts = [block.start - first for block in blocks]
        self._limit = limit

    def passages(self, headings: tuple[str, ...]) -> Iterator[Passage]:
        start = self._skip_space(0)
        counted_upto = lines_within = 0
        while start < len(self._text):
            index = self._block_at(start)
            if counted_upto <= self._starts[index]:
                counted_upto, lines_within = self._starts[index], 0
            lines_within += self._text.count("\n", counted_upto, start)
            counted_upto = start
            header = self._header_for(index)
            end = self._end(start, reach=start + self._limit - len(header))
            citation = _citation(self._blocks[index], lines_within)
            yield Passage(header + self._text[start:end].rstrip(), headings, citation)
            start = self._skip_space(end)

    def _header_for(self, index: int) -> str:
        """A passage that starts within a table repeats the header, unless that would cost a row its place."""
        header = self._blocks[index].header
        if header and self._fits(index, index, self._limit):
            return header if self._fits(index, index, self._limit - len(header)) else ""
        return header if len(header) <= self._limit // 2 else ""

    def _end(self, start: int, reach: int) -> int:
        """Where to end a passage that may go up to `reach`."""
        if reach >= len(self._text):
            return len(self._text)
        first = self._block_at(start)
        last = self._block_at(self._skip_space(reach))  # the block that does not fit
        introduced = last
        while introduced > first and self._blocks[introduced - 1].kind in ("heading", "lead"):
            introduced -= 1
        # A cut in the first half leaves a scrap of a passage. It is made only to keep a block whole.
        halfway = start + self._limit // 2
        if introduced > first and (
            self._starts[introduced] >= halfway or self._fits(introduced, last, self._limit)
        ):
            return self._starts[introduced]
        kind = self._blocks[last].kind
        may_end_before = last > first and (kind == "heading" or self._blocks[last - 1].kind != "heading")
        if may_end_before and kind not in ("prose", "code"):
            return self._starts[last]
        within = self._skip_space(max(start, self._starts[last]))
        breaks = _CODE_BREAKS if kind == "code" else _PROSE_BREAKS
        for pattern, earliest in [*((each, max(within, halfway)) for each in breaks), (_WORD, within)]:
            if ends := [match.end() for match in pattern.finditer(self._text, earliest, reach)]:
                return ends[-1]
        # The block's first word does not fit. It is cut only if the next passage could not hold it either.
        is_short = len(self._text) - within <= self._limit or _WORD.search(
            self._text, within, within + self._limit
        )
        return within if within > start and (may_end_before or is_short or within >= reach) else reach

    def _fits(self, first: int, last: int, room: int) -> bool:
        """Whether a run of blocks has at most so many characters, apart from the space around it."""
        end = self._starts[last + 1] if last + 1 < len(self._starts) else len(self._text)
        return not _TEXT.search(self._text, self._skip_space(self._starts[first]) + room, end)

    def _block_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _skip_space(self, offset: int) -> int:
        found = _TEXT.search(self._text, offset)
        return found.start() if found else len(self._text)
