"""Text files and source code. In text, headings are underlined, as in reStructuredText, or start with `#`."""

import re

from bm25_service.cli.readers.prose.content import Block, Content
from bm25_service.cli.readers.sources import Source

_TEXT_SUFFIXES = ("", ".txt", ".text", ".rst")
# A rule has three or more of one punctuation mark. A heading has one below it, and perhaps one above it.
_HEADING = re.compile(
    r"""(?: \A | (?<=\n\n) | (?<=\A\n) )
    (?: (?P<overline> (?P<above> [-=~^"'`*+#_] ) (?P=above){2,} [ \t]* \n [ \t]* )?
        (?P<underlined> \S [^\n]{0,200} ) \n (?P<below> [-=~^"'`*+#_] ) (?P=below){2,} [ \t]* (?: \n | \Z )
      | (?P<hashes> \#{1,6} ) [ ] (?P<hashed> [^\n]{1,200} ) \n\n
    )""",
    re.VERBOSE,
)
# An image that is embedded as base64 would add thousands of meaningless terms.
_EMBEDDED_DATA = re.compile(r"(data:[\w/+.;=-]{0,100};base64,)[A-Za-z0-9+/=%]+")


def parse(source: Source, encoding: str) -> Content:
    text = without_embedded_data(source.text(encoding))
    if source.suffix not in _TEXT_SUFFIXES:
        return Content(text, [Block(0, "code", line=1)])
    blocks = [Block(0, line=1)]
    levels: dict[tuple[bool, str], int] = {}  # each style of rule gets the next level when it first appears
    for match in _HEADING.finditer(text):
        if match["hashes"]:
            level = len(match["hashes"])
        else:
            level = levels.setdefault((bool(match["overline"]), match["below"]), len(levels) + 1)
        line = (blocks[-1].line or 1) + text.count("\n", blocks[-1].start, match.start())
        heading = match["hashed"] or match["underlined"]
        blocks.append(Block(match.start(), "heading", line, level=level, heading=heading))
        blocks.append(Block(match.end(), line=line + match[0].count("\n")))
    return Content(text, blocks)


def without_embedded_data(text: str) -> str:
    return _EMBEDDED_DATA.sub(r"\1", text)
