"""Turns files into records. A reader is a generator over a file's lines, so files of any size stream."""

from collections.abc import Callable, Iterator

from bm25_service.cli.readers.json_files import read_json, read_json_lines
from bm25_service.cli.readers.records import ReadError, ReadOptions, Record
from bm25_service.cli.readers.sources import Source, find_sources
from bm25_service.cli.readers.tables import read_csv, read_tsv
from bm25_service.cli.readers.text_files import read_text

__all__ = ["READERS", "ReadError", "ReadOptions", "Record", "find_sources", "read"]

READERS: dict[str, Callable[[str, Iterator[str], ReadOptions], Iterator[Record]]] = {
    "jsonl": read_json_lines,
    "json": read_json,
    "csv": read_csv,
    "tsv": read_tsv,
    "text": read_text,
}


def read(source: Source, read_options: ReadOptions, on_bytes_read: Callable[[int], None]) -> Iterator[Record]:
    return READERS[source.format](
        source.name, source.lines(read_options.encoding, on_bytes_read), read_options
    )
