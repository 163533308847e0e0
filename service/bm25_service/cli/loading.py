"""Streams records into a corpus, and traces a refusal back to its file and line."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Final

from bm25_service.cli.output.terminal import counted, tell
from bm25_service.cli.readers import ReadError, Record
from bm25_service.cli.readers.text_files import passage_id
from bm25_service.cli.settings import declare_fields
from bm25_service.client import (
    Client,
    ConflictError,
    InvalidRequestError,
    NotJsonError,
    ServiceError,
    UnavailableError,
    UnreachableError,
)
from bm25_service.client.batches import locate
from bm25_service.client.types import Corpus, OnDuplicate

_OUTCOMES: Final = ("added", "replaced", "skipped")
# Stale passages are looked up with a filter that lists their files. A thousand names keep that filter
# small, and still take few requests.
_FILES_PER_LOOKUP = 1000


class Load:
    """One run of `ingest`, which knows how far it has got."""

    def __init__(self, client: Client, corpus: Corpus, on_duplicate: OnDuplicate) -> None:
        self._client = client
        self._name = corpus["name"]
        self._on_duplicate: OnDuplicate = on_duplicate
        self._may_hold_old_passages = corpus["documents"] > 0
        self._in_flight: list[Record] = []  # read but not yet accepted: about one batch
        self._passage_counts: Counter[str] = Counter()  # by text file
        self._outcomes: Counter[str] = Counter()
        self._stale = 0
        self.fields_seen: set[str] = set()

    @property
    def accepted(self) -> int:
        return self._outcomes.total()

    def run(self, records: Iterable[Record]) -> None:
        self._write(records)
        if self._on_duplicate == "replace" and self._may_hold_old_passages:
            self._remove_stale_passages()

    def summary(self) -> str:
        outcomes = [f"{count:,} {outcome}" for outcome, count in self._outcomes.items() if count]
        if self._stale:
            outcomes.append(f"{counted(self._stale, 'stale passage')} removed")
        return f"{self._name}: {', '.join(outcomes) or 'the input holds no documents'}"

    @contextmanager
    def reporting_how_far_it_got(self) -> Iterator[None]:
        try:
            yield
        except (UnreachableError, UnavailableError, KeyboardInterrupt):
            tell(f"{self._progress()} A batch that was under way may have been stored since.")
            raise
        except Exception:
            tell(self._progress())
            raise

    def _progress(self) -> str:
        if not self.accepted:
            return "Nothing was stored."
        rest = f" The load stopped short of {self._in_flight[0].place}." if self._in_flight else ""
        return f"{self.summary()} before the error.{rest}"

    def _write(self, records: Iterable[Record]) -> None:
        documents = map(self._admit, records)
        try:
            for written in self._client.add_in_batches(self._name, documents, self._on_duplicate):
                batch = {outcome: written[outcome] for outcome in _OUTCOMES}
                self._outcomes.update(batch)
                del self._in_flight[: sum(batch.values())]
        except NotJsonError as error:
            raise ReadError(self._in_flight[-1].place, str(error)) from error
        except (ConflictError, InvalidRequestError) as error:
            raise self._traced(error) from error

    def _admit(self, record: Record) -> dict[str, Any]:
        self._in_flight.append(record)
        if record.text_file:
            self._passage_counts[record.text_file] += 1
        fields = record.document.get("fields", {})
        if not self.fields_seen.issuperset(fields):
            self.fields_seen.update(fields)
            try:
                declare_fields(self._client, self._name, fields)
            except InvalidRequestError as error:
                raise ReadError(record.place, f"cannot declare the fields {list(fields)}: {error}") from error
        return record.document

    def _traced(self, error: ServiceError) -> ReadError:
        for fault in error.errors:
            if found := locate(fault):
                position, within = found
                reason = f"{within[1:]}: {fault['detail']}" if within else fault["detail"]
                return ReadError(self._in_flight[position - self.accepted].place, reason)
        return ReadError(self._in_flight[0].place, f"the batch that starts here was refused: {error}")

    def _remove_stale_passages(self) -> None:
        """Delete what an earlier load stored past the present end of each text file."""
        files = list(self._passage_counts)
        for start in range(0, len(files), _FILES_PER_LOOKUP):
            if stale := list(self._stale_ids(files[start : start + _FILES_PER_LOOKUP])):
                self._stale += self._client.delete_documents(self._name, ids=stale)

    def _stale_ids(self, files: list[str]) -> Iterator[str]:
        later_passages = {"source": {"$in": files}, "position": {"$gte": 1}}
        for document in self._client.iter_documents(self._name, filter=later_passages):
            file, position = document["metadata"]["source"], document["metadata"]["position"]
            # The id tells a passage from another document that happens to have such metadata.
            if document["id"] == passage_id(file, position) and position >= self._passage_counts[file]:
                yield document["id"]
