"""Reads the files that hold running text. Each format gives a `Content`, which `passages.py` cuts up."""

import importlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from bm25_service.cli.readers.prose.content import Content
from bm25_service.cli.readers.prose.passages import Passage, cut
from bm25_service.cli.readers.records import Place, ReadError, ReadOptions, Record, passage_id, without_paths
from bm25_service.cli.readers.sources import Source

TITLE = "title"  # the field that says where a passage is from
PLACE_KEYS = ("source", "position", "line", "page")  # the metadata that does

# Each passage repeats its headings, so a paragraph that was marked as a heading must not be taken whole.
_MAX_HEADING_CHARS = 200
_MODULES = {"html": "web_pages", "pdf": "pdf", "docx": "word"}
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")


def read_prose(source: Source, read_options: ReadOptions) -> Iterator[Record]:
    content = _parse(source, read_options.encoding)
    file = source.name
    front_matter = without_paths(content.metadata, *PLACE_KEYS)
    for position, passage in enumerate(cut(content, read_options.passage_chars)):
        place: dict[str, Any] = {"source": file, "position": position, **passage.citation}
        document = {
            "id": passage_id(file, position),
            "text": passage.text,
            "fields": {TITLE: _title(file, content, passage)},
            "metadata": place | front_matter,
        }
        yield Record(document, Place(file, position, "passage"))


def _parse(source: Source, encoding: str) -> Content:
    """A parser is imported when it is first needed, since that is slow and some are an extra."""
    text_module = "markdown" if source.suffix in _MARKDOWN_SUFFIXES else "plain_text"
    try:
        parser = importlib.import_module(f"{__name__}.{_MODULES.get(source.format, text_module)}")
    except ModuleNotFoundError as error:
        advice = "install the extra `files`, as in pip install '.[files]'"
        raise ReadError(source.name, f"reading it needs {error.name}; {advice}") from error
    content: Content = parser.parse(source, encoding)
    return content


def _title(file: str, content: Content, passage: Passage) -> str:
    """Such as `backup.md > Backups > Restoring`. A part that repeats an earlier one is left out."""
    parts = [PurePosixPath(file).name, content.title, *passage.headings]
    single_lines = (" ".join(part[:_MAX_HEADING_CHARS].split()) for part in parts)
    return " > ".join(dict.fromkeys(filter(None, single_lines)))
