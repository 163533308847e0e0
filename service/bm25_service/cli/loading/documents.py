"""Gives the readers' records the ids and metadata that the options ask for."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal
from uuid import NAMESPACE_URL, uuid4, uuid5

from bm25_service.cli.readers import (
    ROW_FORMATS,
    ReadError,
    ReadOptions,
    Record,
    Source,
    read_prose,
    read_rows,
)
from bm25_service.cli.readers.prose import PLACE_KEYS
from bm25_service.cli.readers.prose.passages import cut_text
from bm25_service.cli.readers.records import passage_id, without_paths

Ids = Literal["path", "uuid"]

# A document from a file that was written whole records the file's root, and under `FILE` its `name`.
# The first also has the file's `digest`, and how many `documents` it gave. A sync keeps no other state.
ROOT = "root"
FILE = "_file"
ROW_ID = "row_id"  # the id that a row came with, where its documents have others
OWN_KEYS = (*PLACE_KEYS, ROOT, FILE)

# Raise this when a file would give other passages than before, so that a sync writes it again.
_READERS_VERSION = 1
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class DocumentMaker:
    read_options: ReadOptions
    root: Path
    ids: Ids
    metadata: Mapping[str, Any]  # from `--metadata`
    named_fields: tuple[str, ...]  # from `--field`

    def digest(self, source: Source) -> str:
        """This changes with a file's content, and with any option that shapes its documents."""
        shaping = replace(self.read_options, fields=self.named_fields)
        if source.format not in ROW_FORMATS:
            shaping = ReadOptions(encoding=shaping.encoding, passage_chars=shaping.passage_chars)
        options = [_READERS_VERSION, source.format, vars(shaping), self.ids, self.metadata]
        digest = hashlib.sha256(json.dumps(options, sort_keys=True).encode())
        digest.update(source.read())
        return digest.hexdigest()[:32]

    def of_file(self, source: Source, digest: str) -> list[Record]:
        """All of a file's documents, each marked as the file's."""
        records = self._rows_of(source) if source.format in ROW_FORMATS else self._passages_of(source)
        distinct = list({str(record.document["id"]): record for record in records}.values())
        marks = {ROOT: str(self.root)} if source.path else {}
        for record in distinct:
            version = {"digest": digest, "documents": len(distinct)} if record is distinct[0] else {}
            _add_metadata(record, {**marks, FILE: {"name": source.name, **version}})
        return distinct

    def of_row(self, row: Record, file: str | None = None) -> list[Record]:
        """A row's document, or its passages. With `file`, a row without an id gets the same one each time."""
        document = row.document
        if self.metadata:
            document["metadata"] = self._with_given(document.get("metadata", {}))
        if "id" not in document:
            is_stable = file or self.ids == "uuid"
            document["id"] = _uuid_for(json.dumps([file, document])) if is_stable else str(uuid4())
        is_valid = (
            type(document["id"]) in (str, int) and document["id"] != "" and type(document["text"]) is str
        )
        if not is_valid:  # the service will say what is wrong
            return [row]
        row_id = str(document["id"])
        limit = self.read_options.passage_chars
        if limit:
            texts = cut_text(document["text"], limit)
            return [self._passage_of(row, row_id, position, text) for position, text in enumerate(texts)]
        if self._id(row_id) != row_id:
            document["id"] = self._id(row_id)
            _add_metadata(row, {ROW_ID: row_id})
        return [row]

    def id_of_passage(self, row_id: str, position: int) -> str:
        return self._id(passage_id(row_id, position))

    def _passages_of(self, source: Source) -> Iterator[Record]:
        for record in read_prose(source, self.read_options):
            document = record.document
            document["id"] = self._id(document["id"])
            document["metadata"] = self._with_given(without_paths(document["metadata"], ROOT, FILE))
            yield record

    def _with_given(self, metadata: dict[str, Any]) -> dict[str, Any]:
        """`--metadata` wins, so that a file cannot choose its tenant."""
        return without_paths(metadata, *self.metadata) | dict(self.metadata)

    def _rows_of(self, source: Source) -> Iterator[Record]:
        for row in read_rows(source, self.read_options):
            yield from self.of_row(row, file=f"{self.root}/{source.name}")

    def _passage_of(self, row: Record, row_id: str, position: int, text: str) -> Record:
        document: dict[str, Any] = row.document | {"id": self.id_of_passage(row_id, position), "text": text}
        document["metadata"] = {"source": row_id, **document.get("metadata", {})}
        passage = Record(document, row.place)
        _add_metadata(passage, {ROW_ID: row_id, "position": position})
        return passage

    def _id(self, id: str) -> str:
        return _uuid_for(id) if self.ids == "uuid" and not _UUID.fullmatch(id) else id


def _uuid_for(name: str) -> str:
    return str(uuid5(NAMESPACE_URL, name.encode(errors="backslashreplace").decode()))


def _add_metadata(record: Record, added: dict[str, Any]) -> None:
    """A row's own value is never overwritten, since the row may be its only copy."""
    metadata = record.document.get("metadata", {})
    for key in added.keys() & metadata.keys():
        raise ReadError(
            record.place, f"with these options, ingest needs the key {key!r} for itself; rename it"
        )
    record.document["metadata"] = metadata | added
