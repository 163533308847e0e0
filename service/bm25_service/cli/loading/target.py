"""The corpus that a load writes to, with a count of what the load has done."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, Final

import click

from bm25_service.cli.loading.changes import Changes
from bm25_service.cli.output.terminal import counted, printable, tell
from bm25_service.cli.readers import ReadError, Record
from bm25_service.cli.settings import changes_to, combined, declare_fields, ensure_corpus
from bm25_service.client import Client, InvalidRequestError, NotFoundError, ServiceError
from bm25_service.client.batches import locate
from bm25_service.client.types import Corpus, Document, Filter, OnDuplicate, Settings, Written

_OUTCOMES: Final = ("added", "replaced", "skipped")
_IDS_PER_REQUEST = 1000


class Target:
    def __init__(
        self, client: Client, name: str, wanted: Settings, on_duplicate: OnDuplicate, changes: Changes
    ) -> None:
        self._client = client
        self._name = name
        self.on_duplicate: OnDuplicate = on_duplicate
        self.changes = changes
        corpus = self._set_up(wanted)
        self.settings = combined(corpus or Settings(), wanted)
        self._is_empty = not corpus or not corpus["documents"]
        self.fields_seen: set[str] = set()
        self._outcomes: Counter[str] = Counter()
        self._removed = 0
        self.unchanged_files = 0
        self.failed_files = 0

    @property
    def accepted(self) -> int:
        return self._outcomes.total()

    @property
    def has_changed(self) -> bool:
        return bool(self.accepted or self._removed)

    def summary(self) -> str:
        parts = [f"{count:,} {outcome}" for outcome, count in self._outcomes.items() if count]
        if self._removed:
            parts.append(f"{counted(self._removed, 'stale passage')} removed")
        if self.unchanged_files:
            parts.append(f"{counted(self.unchanged_files, 'file')} unchanged")
        nothing = "nothing was stored" if self.failed_files else "the input holds no documents"
        return f"{self._name}: {', '.join(parts) or nothing}"

    def fail(self, error: ReadError) -> None:
        """Report a file that cannot be loaded. The others go on."""
        self.failed_files += 1
        tell(f"Error: {error.message}")

    def announce(self, step: str) -> None:
        """Only a dry run shows its steps."""

    def passing(self, filter: Filter) -> Iterator[Document]:
        """The ids and metadata of the stored documents that pass a filter."""
        if not self._is_empty:
            yield from self._client.iter_documents(self._name, filter=filter, include=["metadata"])

    def count(self, filter: Filter) -> int:
        if self._is_empty:
            return 0
        return self._client.fetch(self._name, filter=filter, limit=1, include=[])["total"]

    def with_ids(self, ids: Sequence[Any]) -> Iterator[Document]:
        for start in range(0, 0 if self._is_empty else len(ids), _IDS_PER_REQUEST):
            some = ids[start : start + _IDS_PER_REQUEST]
            yield from self._client.iter_documents(self._name, ids=some, include=["metadata"])

    def admit(self, record: Record) -> dict[str, Any]:
        """Returns the record's document, once the corpus has its fields."""
        fields = record.document.get("fields", {})
        if not self.fields_seen.issuperset(fields):
            try:
                self._declare(fields)
            except InvalidRequestError as error:
                raise ReadError(record.place, f"cannot declare the fields {list(fields)}: {error}") from error
            self.fields_seen.update(fields)
        return record.document

    def stream(self, documents: Iterable[dict[str, Any]]) -> Iterator[Written]:
        """Write in batches, and yield the answer to each."""
        for written in self._add_in_batches(documents):
            self._tally(written)
            yield written

    def commit(self, documents: list[dict[str, Any]], replace: Filter | None, stale: Sequence[str]) -> None:
        """Write in one commit, which deletes the other documents that pass `replace`. Those are `stale`."""
        self.changes.expect([*(document["id"] for document in documents), *stale])
        self._tally(self._add(documents, replace, len(stale)))
        self.changes.added(documents)
        self.changes.removed(stale)

    def delete(self, ids: Sequence[str]) -> None:
        for start in range(0, len(ids), _IDS_PER_REQUEST):
            some = ids[start : start + _IDS_PER_REQUEST]
            self.changes.expect(some)
            self._removed += self._delete(some)
            self.changes.removed(some)

    def mark(self, ids: Sequence[str], metadata: dict[str, Any]) -> None:
        self._client.update_metadata(self._name, metadata, ids=ids)

    def _tally(self, written: Written) -> None:
        self._outcomes.update({outcome: written[outcome] for outcome in _OUTCOMES})
        self._removed += written.get("deleted", 0)

    def _set_up(self, wanted: Settings) -> Corpus | None:
        return ensure_corpus(self._client, self._name, wanted)

    def _declare(self, fields: Iterable[str]) -> None:
        declare_fields(self._client, self._name, fields)

    def _add_in_batches(self, documents: Iterable[dict[str, Any]]) -> Iterator[Written]:
        for written in self._client.add_in_batches(self._name, documents, self.on_duplicate):
            self._is_empty = False
            yield written

    def _add(self, documents: list[dict[str, Any]], replace: Filter | None, stale: int) -> Written:
        return self._client.add_documents(self._name, documents, self.on_duplicate, replace=replace)

    def _delete(self, ids: Sequence[str]) -> int:
        return self._client.delete_documents(self._name, ids=ids)


class DryTarget(Target):
    """Reads the corpus, and answers each write as the service would without sending it."""

    def summary(self) -> str:
        return f"{super().summary()} (a dry run: nothing was changed)"

    def announce(self, step: str) -> None:
        click.echo(printable(step), err=self.changes.goes_to_stdout)

    def mark(self, ids: Sequence[str], metadata: dict[str, Any]) -> None:
        pass

    def _set_up(self, wanted: Settings) -> Corpus | None:
        with suppress(NotFoundError):
            corpus = self._client.get_corpus(self._name)
            for key, value in changes_to(corpus, wanted).items():
                self.announce(f"set the {key} of {self._name} to {json.dumps(value, ensure_ascii=False)}")
            return corpus
        self.announce(f"create the corpus {self._name}")
        return None

    def _declare(self, fields: Iterable[str]) -> None:
        pass

    def _add_in_batches(self, documents: Iterable[dict[str, Any]]) -> Iterator[Written]:
        remaining = iter(documents)
        while batch := list(islice(remaining, _IDS_PER_REQUEST)):
            yield self._add(batch, None, 0)

    def _add(self, documents: list[dict[str, Any]], replace: Filter | None, stale: int) -> Written:
        ids = [str(document["id"]) for document in documents]
        added = len(set(ids) - {document["id"] for document in self.with_ids(ids)})
        skipped = len(ids) - added if self.on_duplicate == "skip" else 0
        return Written(
            ids=ids, added=added, replaced=len(ids) - added - skipped, skipped=skipped, deleted=stale
        )

    def _delete(self, ids: Sequence[str]) -> int:
        return len(ids)


def traced(error: ServiceError, records: Sequence[Record], documents_before: int = 0) -> ReadError | None:
    """A refusal as an error at the file and line of the document that it points to, if it points to one."""
    for fault in error.errors:
        if found := locate(fault):
            position, within = found
            reason = f"{within[1:]}: {fault['detail']}" if within else fault["detail"]
            return ReadError(records[position - documents_before].place, reason)
    return None
