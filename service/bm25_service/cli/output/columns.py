"""Text that lines up on a terminal, in any script."""

import unicodedata
from collections.abc import Iterator


def table(rows: list[list[str]]) -> Iterator[str]:
    """Align the first column to the left, and the numbers to the right."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        numbers = [gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True)]
        yield "  ".join([row[0] + gaps[0], *numbers])


def shortened(text: str, width: int) -> str:
    used = 0
    for position, character in enumerate(text):
        used += _width(character)
        if used >= width:
            return text[:position] + "…"
    return text


def _width(text: str) -> int:
    """Columns on a terminal: two for a Han character, none for a combining mark."""
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)
