"""Shares a row's keys out among a document's id, text, fields and metadata. The service checks types."""

from typing import Any

from bm25_service.cli.readers.records import Place, ReadError, ReadOptions, Record

_MONGO_WRAPPERS = (["$oid"], ["$uuid"], ["$numberLong"], ["$numberInt"])


def to_record(values: dict[str, Any], place: Place, read_options: ReadOptions) -> Record:
    """`values` is used up."""
    text_key = read_options.text_column
    if isinstance(values.get("_source"), dict) and not _holder(values, text_key):
        # Elasticsearch wraps each document so. Of its own keys, only the id says something of the document.
        values = values["_source"] | {"_id": values.get("_id")}
    id_key = read_options.id_column or ("_id" if values.get("id") is None and "_id" in values else "id")
    for key in (text_key, read_options.id_column):
        if key and not _holder(values, key):
            advice = "--text-column and --id-column name the keys to use, such as body or data.body"
            raise ReadError(place, f"no key {key!r} among {list(values)}; {advice}")

    document: dict[str, Any] = {}
    id = _id(values, id_key)
    if id is not None:
        document["id"] = id
    document["text"] = _take(values, text_key)
    values.pop(id_key, None)
    fields = {name: _take(values, name) for name in read_options.fields if _is_loose(values, name)}
    for part in ("fields", "metadata"):
        if part in values and isinstance(values[part], dict | None):
            document[part] = values.pop(part) or {}

    for part, loose in (("fields", fields), ("metadata", values)):
        for key, value in loose.items():
            if key in document.setdefault(part, {}):
                raise ReadError(place, f"{key!r} is both a key of the record and a key of its {part}")
            if value is not None or part == "metadata":  # a null field is one that the document lacks
                document[part][key] = value
    return Record(document, place)


def _holder(values: dict[str, Any], path: str) -> tuple[dict[str, Any], str] | None:
    """The object that a dotted path leads into, and the key within it. A key may itself hold dots."""
    if path in values:
        return values, path
    first, dot, rest = path.partition(".")
    return _holder(values[first], rest) if dot and isinstance(values.get(first), dict) else None


def _take(values: dict[str, Any], path: str) -> Any:
    holder, key = _holder(values, path) or ({}, path)
    return holder.pop(key, None)


def _id(values: dict[str, Any], path: str) -> Any:
    holder, key = _holder(values, path) or ({}, path)
    id = holder.get(key)
    return next(iter(id.values())) if isinstance(id, dict) and list(id) in _MONGO_WRAPPERS else id


def _is_loose(values: dict[str, Any], field: str) -> bool:
    is_part = field in ("fields", "metadata") and isinstance(values.get(field), dict | None)
    return not is_part and _holder(values, field) is not None
