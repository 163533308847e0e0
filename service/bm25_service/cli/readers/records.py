"""What the readers share: the record, its place in a file, and how keys become a document."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from bm25_service.cli.output.terminal import CommandError


class Place(NamedTuple):
    file: str
    number: int
    unit: str = "line"

    def __str__(self) -> str:
        return f"{self.file}, {self.unit} {self.number}"


class Record(NamedTuple):
    document: dict[str, Any]
    place: Place
    text_file: str | None = None  # set when the document is a passage of that file


class ReadError(CommandError):
    def __init__(self, where: Place | str, reason: str) -> None:
        super().__init__(f"{where}: {reason}")


@dataclass(frozen=True)
class ReadOptions:
    """What the user has said about the files."""

    encoding: str = "utf-8-sig"
    id_column: str | None = None
    text_column: str = "text"
    fields: tuple[str, ...] = ()
    json_columns: tuple[str, ...] = ()
    literal_quotes: bool = False
    passage_chars: int | None = None


def to_record(values: dict[str, Any], place: Place, read_options: ReadOptions) -> Record:
    """Share `values` out among id, text, fields and metadata. The service checks their types."""
    id_key = read_options.id_column or ("id" if "id" in values else "_id")
    for required in (read_options.text_column, read_options.id_column):
        if required and required not in values:
            advice = "--text-column and --id-column name the keys to use"
            raise ReadError(place, f"no key {required!r} among {list(values)}; {advice}")

    document: dict[str, Any] = {}
    loose = []
    for key, value in values.items():
        if key == read_options.text_column:
            document["text"] = value
        if key == id_key:
            document["id"] = value
        elif key in ("fields", "metadata") and isinstance(value, dict | None):
            document[key] = value or {}
        elif key != read_options.text_column:
            loose.append((key, value))

    for key, value in loose:
        part = "fields" if key in read_options.fields else "metadata"
        if key in document.setdefault(part, {}):
            raise ReadError(place, f"{key!r} is both a key of the record and a key of its {part}")
        if value is not None or part == "metadata":  # a null field is one that the document lacks
            document[part][key] = value
    return Record(document, place)
