"""Turns files into records, each a document with its place in the file."""

from bm25_service.cli.readers.finding import find_sources
from bm25_service.cli.readers.prose import read_prose
from bm25_service.cli.readers.records import ReadError, ReadOptions, Record
from bm25_service.cli.readers.rows import read_rows
from bm25_service.cli.readers.sources import PROSE_FORMATS, ROW_FORMATS, Source

__all__ = [
    "PROSE_FORMATS",
    "ROW_FORMATS",
    "ReadError",
    "ReadOptions",
    "Record",
    "Source",
    "find_sources",
    "read_prose",
    "read_rows",
]
