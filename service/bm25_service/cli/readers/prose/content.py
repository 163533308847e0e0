"""What a parser makes of a file: its text, and the blocks into which its structure divides that."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

# A `lead` introduces the block after it, as a table's header or a defined term does.
Kind = Literal["prose", "code", "heading", "lead", "row"]


class Block(NamedTuple):
    """A stretch of the text, from `start` up to the start of the next block."""

    start: int
    kind: Kind = "prose"
    line: int | None = None  # in the file
    page: int | None = None
    level: int = 0  # of a heading; 1 is the highest
    heading: str = ""  # a heading's words, without their markup
    header: str = ""  # for a row, the lines of its table's header


@dataclass
class Content:
    text: str
    blocks: list[Block]  # in order; only white space may come before the first
    title: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """A file without a title takes that of its highest heading, if it has only one."""
        highest = [block.heading for block in self.blocks if block.level == 1]
        if not self.title and len(highest) == 1:
            self.title = highest[0]
