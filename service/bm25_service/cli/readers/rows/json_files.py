"""JSON Lines and JSON, with the service's own documents or BEIR's."""

import itertools
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from bm25_service.cli.readers.records import Place, ReadError, ReadOptions, Record
from bm25_service.cli.readers.rows.keys import to_record


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} occurs twice in one object")
    return values


# Without the hook, all but the last value of a repeated key would be dropped without a word.
_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def parse_json(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error


def parse_json_lines(
    file: str, lines: Iterator[str], first_line_advice: str = ""
) -> Iterator[tuple[Any, Place]]:
    for number, line in enumerate(lines, start=1):
        if not line.isspace():
            place = Place(file, number)
            try:
                value = parse_json(line.rstrip("\n"))
            except ValueError as error:
                advice = first_line_advice if number == 1 else ""
                raise ReadError(place, _reason(error) + advice) from error
            yield value, place


def read_json_lines(file: str, lines: Iterator[str], read_options: ReadOptions) -> Iterator[Record]:
    for value, place in parse_json_lines(file, lines, "; if this is not JSON Lines, pass --format"):
        yield _record(value, place, read_options)


def read_json(file: str, lines: Iterator[str], read_options: ReadOptions) -> Iterator[Record]:
    first = next(lines, "")
    lines = itertools.chain([first], lines)
    if _is_one_document(first):  # JSON Lines are often saved as .json
        yield from read_json_lines(file, lines, read_options)
        return
    try:
        content = parse_json("".join(lines))
    except ValueError as error:
        where = Place(file, error.lineno) if isinstance(error, json.JSONDecodeError) else file
        raise ReadError(where, _reason(error)) from error
    if isinstance(content, dict) and list(content) == ["documents"]:
        content = content["documents"]
    if not isinstance(content, list):
        found = f", but found the keys {list(content)[:10]}" if isinstance(content, dict) else ""
        raise ReadError(file, f'expected a list of documents, or just {{"documents": [...]}}{found}')
    for number, value in enumerate(content, start=1):
        yield _record(value, Place(file, number, "document"), read_options)


def _is_one_document(line: str) -> bool:
    try:
        return line.startswith("{") and "documents" not in parse_json(line)
    except ValueError:
        return False


def _reason(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    return str(error)


def _record(value: object, place: Place, read_options: ReadOptions) -> Record:
    if isinstance(value, str):
        return Record({"text": value}, place)
    if not isinstance(value, dict):
        raise ReadError(place, "a document must be a JSON object or a string")
    is_beir = isinstance(value.get("_id"), str | int)  # MongoDB's `_id` is an object
    if is_beir and "title" not in (
        *read_options.fields,
        read_options.text_column,
        read_options.id_column,
    ):
        _join_title(value, read_options.text_column)
    return to_record(value, place, read_options)


def _join_title(values: dict[str, Any], text_key: str) -> None:
    """Put the title in front of the text, as BEIR's published BM25 figures do."""
    if isinstance(values.get("title"), str) and isinstance(values.get(text_key), str):
        values[text_key] = " ".join(filter(None, [values.pop("title"), values[text_key]]))
