"""`--changes`: what a load added and removed, as JSON Lines, so that a vector store can follow.

A run that fails or is killed has changed the corpus, but its list may be cut short or never be applied. So
each id goes into a journal before its commit, and only a run that succeeds deletes the journal. That run also
lists the ids that earlier runs left there, as the corpus then has them.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import click

from bm25_service.cli.output.terminal import json_bytes
from bm25_service.client import Client

_IDS_PER_LOOKUP = 1000


class Changes:
    """Without an output, this lists nothing."""

    def __init__(self, output: IO[bytes] | None, journal: IO[bytes] | None, goes_to_stdout: bool) -> None:
        self.goes_to_stdout = goes_to_stdout
        self._output = output
        self._journal = journal
        self._unlisted = _ids_in(journal) if journal else {}  # from earlier runs

    def expect(self, ids: Iterable[object]) -> None:
        """Call this before a commit that may add or remove these documents."""
        if self._journal:
            # The line end comes first, so that a line which a kill cut short cannot spoil the next.
            self._journal.write(b"".join(b"\n" + json.dumps(str(id)).encode() for id in ids))
            self._journal.flush()

    def added(self, documents: Iterable[Mapping[str, Any]]) -> None:
        self._list({"change": "added", **document, "id": str(document["id"])} for document in documents)

    def removed(self, ids: Iterable[str]) -> None:
        self._list({"change": "removed", "id": id} for id in ids)

    def catch_up(self, client: Client, corpus: str) -> None:
        """List what earlier runs left in the journal, unless this run has listed it."""
        unlisted = list(self._unlisted)
        for start in range(0, len(unlisted), _IDS_PER_LOOKUP):
            self.added(client.iter_documents(corpus, ids=unlisted[start : start + _IDS_PER_LOOKUP]))
        self.removed(list(self._unlisted))

    def _list(self, changes: Iterable[dict[str, Any]]) -> None:
        if self._output:
            for change in changes:
                self._output.write(json_bytes(change))
                self._unlisted.pop(change["id"], None)
            self._output.flush()


@contextmanager
def open_changes(path: Path | None, is_dry_run: bool) -> Iterator[Changes]:
    """A pipe has no journal, since there is no place beside it."""
    with ExitStack() as stack:
        output = stack.enter_context(click.open_file(path, "wb")) if path else None
        goes_to_stdout = str(path) == "-"
        if not path or is_dry_run or goes_to_stdout or not path.is_file():
            yield Changes(output, None, goes_to_stdout)
            return
        journal = Path(f"{path.resolve()}.pending")
        yield Changes(output, stack.enter_context(journal.open("a+b")), goes_to_stdout)
    journal.unlink()


def _ids_in(journal: IO[bytes]) -> dict[str, None]:
    journal.seek(0)
    ids: dict[str, None] = {}
    for line in journal:
        with suppress(ValueError):  # the line was cut short, so its commit never began
            id = json.loads(line)
            id.encode()  # nor did that of an id which is not Unicode
            ids[id] = None
    return ids
