"""The interface that hides how SQLite and PostgreSQL differ. `sqlite.py` and `postgres.py` implement it."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol


class Session(Protocol):
    """One connection, used by one thread at a time. It reports its failures as ServiceErrors."""

    uid_sql: str  # reads a corpus's uid, which must change if the store has gone back in time
    by_id_hint: str  # follows the table's name where rows are looked up by id

    def prepare(self) -> None:
        """Set up an empty database, or upgrade what is there. One from a newer release is refused."""

    def reading(self) -> AbstractContextManager[object]:
        """A transaction whose statements all see the same moment."""

    def writing(self, name: str) -> AbstractContextManager[object]:
        """A transaction that no other writer under this name overlaps. It is durable when the block ends."""

    def run(self, sql: str, values: Sequence[Any]) -> list[Any]:
        """Run a statement whose placeholders are question marks, and return its rows."""

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None: ...

    def release_space(self) -> None:
        """Give free pages back to the file system."""

    def erase(self) -> bool:
        """Leave no trace of removed rows in the data folder. Return False if a reader prevents that."""

    def close(self) -> None: ...
