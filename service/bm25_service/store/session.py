"""The interface that hides how SQLite and PostgreSQL differ. `sqlite/` and `postgres/` implement it."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol


class Session(Protocol):
    """Runs one transaction at a time, for one thread. It reports its failures as ServiceErrors."""

    by_id_hint: str  # follows the table's name where rows are looked up by id

    def prepare(self) -> None:
        """Set up an empty database, or upgrade what is there. One from a newer release is refused."""

    def reading(self) -> AbstractContextManager[object]:
        """A transaction whose statements all see the same moment."""

    def writing(self, *names: str) -> AbstractContextManager[object]:
        """A transaction that no other writer under these names overlaps. It is durable once it ends."""

    def corpora(self, condition: str, values: Sequence[Any], columns: str = "corpus.*") -> list[Any]:
        """The rows of `bm25_corpora` that meet a condition, each after the uid that its index goes by.

        That uid must change if the store has gone back in time. Finding out may move a read on to a later
        moment, so a read gets its corpus before anything else.
        """

    def note_change(self, origin: int) -> None:
        """Note that this transaction changes the corpus with that origin."""

    def run(self, sql: str, values: Sequence[Any]) -> list[Any]:
        """Run a statement whose placeholders are question marks, and return its rows."""

    def look_up(self, sql: str, values: Sequence[Any]) -> list[Any]:
        """The same as `run`, for a statement that finds a few rows by their keys and so must be quick."""

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None: ...

    def release_space(self) -> None:
        """Give free pages back to the file system."""

    def erase(self, is_urgent: bool) -> bool:
        """Leave no trace of removed rows in the data folder. Return False if a reader prevents that."""

    def close(self) -> None: ...
