"""Streams rows into a corpus, and traces a refusal back to its file and line."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from bm25_service.cli.loading.documents import ROW_ID, DocumentMaker
from bm25_service.cli.loading.target import Target, traced
from bm25_service.cli.readers import ReadError, Record, Source, read_rows
from bm25_service.client import ConflictError, InvalidRequestError, NotJsonError
from bm25_service.client.types import Document


class RowLoad:
    def __init__(self, target: Target, maker: DocumentMaker) -> None:
        self._target = target
        self._maker = maker
        self.in_flight: list[Record] = []  # read but not yet accepted: about one batch
        self._passage_counts: dict[str, int] = {}  # of the rows in flight that were cut, by their ids

    def run(self, sources: Iterable[Source], on_bytes_read: Callable[[int], None]) -> None:
        accepted = 0
        try:
            for written in self._target.stream(self._documents(sources, on_bytes_read)):
                batch = [record.document for record in self.in_flight[: len(written["ids"])]]
                del self.in_flight[: len(batch)]
                accepted += len(batch)
                self._target.changes.added(batch)
                if self._passage_counts:
                    self._remove_stale_passages(batch, has_replaced=written["replaced"] > 0)
        except NotJsonError as error:
            raise ReadError(self.in_flight[-1].place, str(error)) from error
        except (ConflictError, InvalidRequestError) as error:
            refused = ReadError(self.in_flight[0].place, f"the batch that starts here was refused: {error}")
            raise traced(error, self.in_flight, accepted) or refused from error

    def _documents(
        self, sources: Iterable[Source], on_bytes_read: Callable[[int], None]
    ) -> Iterator[dict[str, Any]]:
        for source in sources:
            self._target.announce(f"load the rows of {source.name}")
            try:
                for row in read_rows(source, self._maker.read_options, on_bytes_read):
                    yield from self._admitted(self._maker.of_row(row))
            except ReadError as error:
                if not source.in_folder:
                    raise
                self._target.fail(error)

    def _admitted(self, records: list[Record]) -> Iterator[dict[str, Any]]:
        self._target.changes.expect(record.document["id"] for record in records)
        if self._maker.read_options.passage_chars and (row_id := _row_that_starts(records[0].document)):
            self._passage_counts[row_id] = len(records)
        for record in records:
            document = self._target.admit(record)
            self.in_flight.append(record)
            yield document

    def _remove_stale_passages(self, batch: list[dict[str, Any]], has_replaced: bool) -> None:
        """Delete what an earlier load stored past the present end of the rows that start in this batch."""
        row_ids = set(map(_row_that_starts, batch)) & self._passage_counts.keys()
        counts = {row_id: self._passage_counts.pop(row_id) for row_id in row_ids}
        if has_replaced:  # or none of these rows was stored before
            later_passages = self._target.passing({ROW_ID: {"$in": list(counts)}, "position": {"$gte": 1}})
            self._target.delete([each["id"] for each in later_passages if self._is_stale(each, counts)])

    def _is_stale(self, document: Document, counts: dict[str, int]) -> bool:
        match document["metadata"]:
            case {"row_id": str(row_id), "position": int(position)} if position >= counts[row_id]:
                # The id tells a passage from another document that happens to have such metadata.
                return document["id"] == self._maker.id_of_passage(row_id, position)
        return False


def _row_that_starts(document: dict[str, Any]) -> str:
    """The id of the row whose first passage this is, or else an empty string."""
    metadata = document.get("metadata", {})
    return str(metadata.get(ROW_ID, "")) if metadata.get("position") == 0 else ""
