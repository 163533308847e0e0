"""CSV and TSV, as programs and spreadsheets save them."""

import csv
import itertools
import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Any

from bm25_service.cli.output.terminal import counted, tell
from bm25_service.cli.readers.records import Place, ReadError, ReadOptions, Record
from bm25_service.cli.readers.rows.json_files import parse_json
from bm25_service.cli.readers.rows.keys import to_record

# Spreadsheets often have a title or notes above the header, so the header is looked for. Twenty lines leave
# room for those, and make it unlikely that a row of data is taken for the header.
_HEADER_WITHIN_LINES = 20
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)([.,][0-9]+)*([eE][+-]?[0-9]+)?")  # `007` is a code, not a number

csv.field_size_limit(2**31 - 1)  # the default of 128 KiB is short for a document


def read_csv(file: str, lines: Iterator[str], read_options: ReadOptions) -> Iterator[Record]:
    return _read_table(file, lines, read_options, separators=",;\t|")


def read_tsv(file: str, lines: Iterator[str], read_options: ReadOptions) -> Iterator[Record]:
    return _read_table(file, lines, read_options, separators="\t,;|")


def _read_table(
    file: str, lines: Iterator[str], read_options: ReadOptions, separators: str
) -> Iterator[Record]:
    head = list(itertools.islice(lines, _HEADER_WITHIN_LINES))
    above, separator = _find_header(
        file, head, separators, _column_of(read_options.text_column, read_options)
    )
    if any(line.strip() for line in head[:above]):
        tell(f"{file}: passed over {counted(above, 'line')} above the header.")

    rows = _rows(Place(file, above + 1), itertools.chain(head[above:], lines), separator, read_options)
    header_place, header = next(rows)
    columns = _columns(header, header_place, read_options)
    numbers = _NumberColumns()
    for place, row in rows:
        if row != header:  # the header comes again where files were joined
            record = to_record(_values(row, columns, place, read_options), place, read_options)
            numbers.look_at(record.document.get("metadata", {}))
            yield record
    if names := [
        name for name in numbers.found() if name in columns and name not in read_options.json_columns
    ]:
        options = " ".join(f"--json-column {shlex.quote(name)}" for name in names)
        tell(f"{file}: numbers in {', '.join(names)} are stored as strings. To compare them, pass {options}.")


class _NumberColumns:
    """Finds the columns whose filled cells all look like numbers, since `$gt` finds nothing in strings."""

    def __init__(self) -> None:
        self._has_only_numbers: dict[str, bool] = {}

    def look_at(self, cells: dict[str, Any]) -> None:
        for name, cell in cells.items():
            if cell and self._has_only_numbers.get(name, True):
                self._has_only_numbers[name] = isinstance(cell, str) and bool(_NUMBER.fullmatch(cell))

    def found(self) -> list[str]:
        return [name for name, has_only_numbers in self._has_only_numbers.items() if has_only_numbers]


def _column_of(path: str, read_options: ReadOptions) -> str:
    """A dotted path may lead into a column of JSON."""
    return next((name for name in read_options.json_columns if path.startswith(f"{name}.")), path)


def _find_header(file: str, head: list[str], separators: str, text_column: str) -> tuple[int, str]:
    """The index of the first line that names the text column, and the separator with which it does."""
    for (index, line), separator in itertools.product(enumerate(head), separators):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if _plain(text_column) in map(_plain, cells):
            return index, separator
    start = "".join(head).strip().partition("\n")[0][:100]
    raise ReadError(file, f"no header with a column {text_column!r} (see --text-column); it starts {start!r}")


def _rows(
    start: Place, lines: Iterable[str], separator: str, read_options: ReadOptions
) -> Iterator[tuple[Place, list[str]]]:
    """Each row that holds something, with the line on which it starts."""
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if read_options.literal_quotes else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,  # or a quote that is never closed would swallow the rows after it
    )
    place = start
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield place, row
            place = Place(start.file, start.number + reader.line_num)
    except csv.Error as error:
        reason = f"badly quoted ({error}); pass --literal-quotes if quotes are just text in this file"
        raise ReadError(place, reason) from error


def _columns(header: list[str], place: Place, read_options: ReadOptions) -> list[str]:
    """The key of each column: its name in lower case, or as an option or the corpus spells it."""
    paths = filter(None, [read_options.text_column, read_options.id_column, *read_options.json_columns])
    required = [_column_of(path, read_options) for path in paths]
    spellings = {_plain(name): name for name in (*read_options.fields, *required)}
    columns = [spellings.get(name, name) for name in map(_plain, header)]
    for name in filter(None, columns):
        if columns.count(name) > 1:
            raise ReadError(place, f"two columns are named {name!r}")
    for name in required:
        if name not in columns:
            raise ReadError(place, f"no column {name!r} among {columns}")
    return columns


def _values(row: list[str], columns: list[str], place: Place, read_options: ReadOptions) -> dict[str, Any]:
    if any(columns[len(row) :]) or any(map(str.strip, row[len(columns) :])):
        raise ReadError(place, f"{counted(len(row), 'cell')}, but the header has {len(columns)}")
    values: dict[str, Any] = {}
    for number, (column, cell) in enumerate(zip(columns, map(str.strip, row), strict=False), start=1):
        if column in read_options.json_columns:
            try:
                values[column] = parse_json(cell or "null")
            except ValueError as error:
                raise ReadError(place, f"{cell!r} in column {column!r} is not JSON") from error
        elif column or cell:
            values[column or f"column {number}"] = cell
    return values


def _plain(name: str) -> str:
    return name.strip().lower()
