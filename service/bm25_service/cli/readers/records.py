"""What the readers share: the record, its place in a file, and the user's options."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from bm25_service.cli.output.terminal import CommandError

_ENDS_LIKE_A_PASSAGE = re.compile(r"#[0-9]+\Z")


class Place(NamedTuple):
    file: str
    number: int
    unit: str = "line"

    def __str__(self) -> str:
        return f"{self.file}, {self.unit} {self.number}"


class Record(NamedTuple):
    document: dict[str, Any]
    place: Place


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


def passage_id(whole: str, position: int) -> str:
    """A file or a row is its own first passage, so that loading it whole or cut replaces the other.

    The first passage of `a#1` is `a#1#0`, or it would take the place of the second passage of `a`.
    """
    return f"{whole}#{position}" if position or _ENDS_LIKE_A_PASSAGE.search(whole) else whole


def without_paths(metadata: dict[str, Any], *paths: str) -> dict[str, Any]:
    """The metadata without whatever a filter on these paths would see.

    To a filter, the key `a.b` and a `b` within `a` are the same, so both spellings must go.
    """
    kept = {}
    for key, value in metadata.items():
        if any(f"{key}.".startswith(f"{path}.") for path in paths):
            continue
        within = [path.removeprefix(f"{key}.") for path in paths if path.startswith(f"{key}.")]
        if not within:
            kept[key] = value
        elif isinstance(value, dict):
            kept[key] = without_paths(value, *within)
    return kept
