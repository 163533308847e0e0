"""PDF files, page by page. Their headings are the entries of the outline, which viewers show as bookmarks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing

import pypdfium2

from bm25_service.cli.output.terminal import counted, tell
from bm25_service.cli.readers.prose.content import Block, Content
from bm25_service.cli.readers.records import ReadError
from bm25_service.cli.readers.sources import MAX_TEXT_BYTES, Source

_MAX_PAGES = 20_000
_MAX_HEADING_CHARS = 200  # as much of an entry as is looked for on its page
_BEYOND_THE_PAGE = (-1e6, -1e6, 1e6, 1e6)  # a long line of code often runs over the page's edge
_LINE_END_HYPHEN = "\x02"  # PDFium puts this within a word that was broken at the end of a line

Entry = tuple[int, str]  # a heading's level and its words


def parse(source: Source, encoding: str) -> Content:
    try:
        with closing(pypdfium2.PdfDocument(source.read())) as pdf:
            pages = list(_page_texts(source.name, pdf))
            outline = _outline(pdf)
            title = pdf.get_metadata_value("Title")
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        raise ReadError(source.name, f"it is damaged, locked, or not a PDF file: {error}") from error
    empty = sum(map(str.isspace, pages))
    if empty == len(pages):
        raise ReadError(source.name, "no page has text; a scanned file needs text recognition (OCR) first")
    if empty:
        tell(f"{source.name}: found no text on {empty:,} of {counted(len(pages), 'page')}.")
    blocks = []
    offset = 0
    for index, text in enumerate(pages):
        for block in _blocks(text, outline[index]):
            blocks.append(block._replace(start=offset + block.start, page=index + 1))
        offset += len(text)
    return Content("".join(pages), blocks, title.strip())


def _page_texts(file: str, pdf: pypdfium2.PdfDocument) -> Iterator[str]:
    if len(pdf) > _MAX_PAGES:
        raise ReadError(file, f"it is over the limit of {_MAX_PAGES:,} pages")
    characters = 0
    for page in pdf:
        with closing(page):
            text = page.get_textpage().get_text_bounded(*_BEYOND_THE_PAGE)
        characters += len(text)
        if characters > MAX_TEXT_BYTES:
            raise ReadError(file, f"its text is over the limit of {MAX_TEXT_BYTES >> 20} MiB")
        yield text.replace("\r\n", "\n").replace(_LINE_END_HYPHEN, "") + "\n\n"


def _outline(pdf: pypdfium2.PdfDocument) -> defaultdict[int, list[Entry]]:
    """The outline's entries, by the index of the page that they lead to."""
    entries = defaultdict(list)
    for bookmark in pdf.get_toc():
        destination = bookmark.get_dest()
        if destination and bookmark.get_title().strip():
            entries[destination.get_index()].append((bookmark.level + 1, bookmark.get_title()))
    return entries


def _blocks(text: str, entries: list[Entry]) -> Iterator[Block]:
    """An entry that is not found on its page still names the text from the previous heading on."""
    yield Block(0)
    end = 0
    for level, heading in entries:
        found = _as_lines(heading).search(text, end)
        start, end = found.span() if found else (end, end)
        yield Block(start, "heading", level=level, heading=heading)
        yield Block(end)


def _as_lines(heading: str) -> re.Pattern[str]:
    """A heading fills its lines, but for a number such as `2.1` or `Chapter 3` that the outline may lack."""
    letters = r"\W{0,5}".join(re.findall(r"\w", heading[:_MAX_HEADING_CHARS]))
    return re.compile(rf"^(?:(?:\w+ )?[\dA-Z][\d.]*:?\s)?\W{{0,3}}{letters}[^\w\n]{{0,3}}$", re.MULTILINE)
