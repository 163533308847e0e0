"""Reads the files that hold a document on each row. A reader is a generator, so files of any size stream."""

from collections.abc import Callable, Iterator

from bm25_service.cli.readers.records import ReadOptions, Record
from bm25_service.cli.readers.rows.json_files import read_json, read_json_lines
from bm25_service.cli.readers.rows.tables import read_csv, read_tsv
from bm25_service.cli.readers.sources import Source

_READERS = {"jsonl": read_json_lines, "json": read_json, "csv": read_csv, "tsv": read_tsv}


def read_rows(
    source: Source, read_options: ReadOptions, on_bytes_read: Callable[[int], None] = lambda _: None
) -> Iterator[Record]:
    lines = source.lines(read_options.encoding, on_bytes_read)
    return _READERS[source.format](source.name, lines, read_options)
