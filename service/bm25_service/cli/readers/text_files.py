"""Text and Markdown files, whole or in passages."""

from collections.abc import Iterator

from bm25_service.cli.readers.passages import cut
from bm25_service.cli.readers.records import Layout, Place, ReadError, Record


def passage_id(file: str, position: int) -> str:
    """A whole file is its own first passage, so that loading it either way replaces the other."""
    return f"{file}#{position}" if position else file


def read_text(file: str, lines: Iterator[str], layout: Layout) -> Iterator[Record]:
    text = "".join(lines)
    if "\0" in text:
        raise ReadError(file, f"holds NUL bytes, so it is not {layout.encoding} text; see --encoding")
    passages = cut(text, layout.passage_chars) if layout.passage_chars else [text]
    for position, passage in enumerate(passages):
        metadata = {"source": file, "position": position}
        document = {"id": passage_id(file, position), "text": passage, "metadata": metadata}
        yield Record(document, Place(file, position, "passage"), text_file=file)
