"""HTML, as the text that a reader sees, without the page's navigation."""

import re

from lxml import etree

from bm25_service.cli.readers.prose.content import Block, Content, Kind
from bm25_service.cli.readers.records import ReadError
from bm25_service.cli.readers.sources import EncodingError, Source

Element = etree._Element

_UNSEEN = {"title", "script", "style", "template", "iframe", "nav"}
_UNSEEN_ROLES = {"navigation", "search"}
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_KINDS: dict[str, Kind] = {"pre": "code", "dt": "lead", "caption": "lead", "summary": "lead"}
_BLOCKS = {
    *_HEADINGS,
    *_KINDS,
    *("address", "article", "aside", "blockquote", "body", "center", "dd", "details", "dialog", "div", "dl"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "ol"),
    *("option", "p", "section", "table", "td", "th", "tr", "ul"),
}
_APART = {"button", "img", "label", "text"}  # these stand within a line, but never within a word
_CHARSET = re.compile(rb"<(?:meta|\?xml)\s[^>]*?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_CHARSET_WITHIN_BYTES = 4096
_LAST_LINE = 65_535  # libxml2 gives this number to all further lines


def parse(source: Source, encoding: str) -> Content:
    try:
        markup = source.text(encoding)
    except EncodingError:
        declared = _CHARSET.search(source.read(), 0, _CHARSET_WITHIN_BYTES)
        if not declared:
            raise
        # Pages that declare Latin-1 use Windows' quotes and dashes, and browsers read them so.
        markup = source.text(re.sub("(?i)^(iso-8859-1|latin-?1)$", "cp1252", declared[1].decode()))
    return parse_markup(source.name, markup)


def parse_markup(file: str, markup: str, first_row_is_header: bool = False) -> Content:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode(), parser)
    for fault in parser.error_log.filter_from_fatals():
        raise ReadError(file, f"the HTML cannot be read past line {fault.line}: {fault.message}")
    if root is None:
        return Content("", [])
    page = _Page(first_row_is_header)
    for tree in (root, *root.itersiblings()):  # what follows `</html>` is a tree of its own
        page.read(tree)
    return page.content(title=root.findtext("head/title") or "")


class _Page:
    """Gathers a page's text into blocks. A table's row becomes one line, with bars between its cells."""

    def __init__(self, first_row_is_header: bool) -> None:
        self._first_row_is_header = first_row_is_header
        self._blocks: list[Block] = []
        self._texts: list[str] = []  # one for each block
        self._length = 0
        self._pieces: list[str] = []  # of the block that is being read
        self._line: int | None = None  # on which that block starts
        self._latest_line: int | None = None
        self._whole: Element | None = None  # an element that makes one block, whatever it holds
        self._header = ""  # of the table that is being read
        self._rows_read = 0  # of that table

    def read(self, tree: Element) -> None:
        walk = etree.iterwalk(tree, events=("start", "end"))
        for event, element in walk:
            if event == "end":
                self._leave(element)
            elif _is_unseen(element):
                walk.skip_subtree()
            else:
                self._enter(element)
        self._end_block()

    def content(self, title: str) -> Content:
        return Content("".join(self._texts).rstrip(), self._blocks, title.strip())

    def _enter(self, element: Element) -> None:
        tag = element.tag
        self._latest_line = element.sourceline  # type: ignore[assignment]
        if tag in _BLOCKS and self._whole is None:
            self._end_block()
            if tag == "table":
                self._header, self._rows_read = "", 0
            elif tag in _KINDS or tag in _HEADINGS or (tag == "tr" and _holds_data(element)):
                self._whole = element
        elif tag in ("td", "th"):
            self._pieces.append(" | ")
        elif tag == "br" or tag in _BLOCKS:
            self._break_line()
        elif tag in _APART:
            self._add(f" {element.get('alt', '')} ")
        self._add(element.text)

    def _leave(self, element: Element) -> None:
        if element is self._whole or (self._whole is None and element.tag in _BLOCKS):
            self._end_block()
        elif element.tag in _BLOCKS:
            self._break_line()
        elif element.tag in _APART:
            self._add(" ")
        self._add(element.tail)

    def _is_preformatted(self) -> bool:
        return self._whole is not None and self._whole.tag == "pre"

    def _break_line(self) -> None:
        self._pieces.append("\n" if self._whole is None or self._is_preformatted() else " ")

    def _add(self, text: str | None) -> None:
        if not text:
            return
        if self._line is None and not text.isspace():
            self._line = self._latest_line
        self._pieces.append(text if self._is_preformatted() else text.replace("\n", " "))

    def _end_block(self) -> None:
        if self._line is not None:
            text = "".join(self._pieces)
            if not self._is_preformatted():
                text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
            self._append(text.lstrip("\n").rstrip(), self._line if self._line < _LAST_LINE else None)
        self._pieces.clear()
        self._line = self._whole = None

    def _append(self, text: str, line: int | None) -> None:
        tag = "p" if self._whole is None else self._whole.tag
        block = Block(self._length, _KINDS.get(tag, "prose"), line)
        if tag in _HEADINGS:
            block = block._replace(kind="heading", level=int(tag[1]), heading=text)
        if self._whole is not None and tag == "tr":
            text += " |\n"
            block = self._as_row(block, self._whole, text)
        else:
            text += "\n\n"
        self._blocks.append(block)
        self._texts.append(text)
        self._length += len(text)

    def _as_row(self, block: Block, row: Element, text: str) -> Block:
        is_first = self._rows_read == 0
        self._rows_read += 1
        in_head = next(row.iterancestors("thead"), None) is not None
        if in_head or (is_first and (self._first_row_is_header or row.find("td") is None)):
            self._header += text
            return block._replace(kind="lead")
        return block._replace(kind="row", header=self._header)


def _is_unseen(element: Element) -> bool:
    if element.tag in _UNSEEN or element.get("role") in _UNSEEN_ROLES:
        return True
    # Generators put such a link beside each heading, which shows only under the pointer.
    return element.tag == "a" and element.text in ("¶", "#") and not len(element)


def _holds_data(row: Element) -> bool:
    """A row with headings or tables within it only lays out the page."""
    return next(row.iterdescendants("table", *_HEADINGS), None) is None
