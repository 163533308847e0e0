"""What the sender of a key or a token may do. `access.py` finds the grant, and `guards.py` enforces it."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from bm25_service.errors import ForbiddenError


@dataclass(frozen=True, slots=True)
class Grant:
    may_write: bool
    key: str = field(default="", repr=False)  # the key that was sent, or that signed the token
    patterns: tuple[str, ...] | None = None  # of a token's corpora; a key has none, and reaches all
    filter: bytes | None = None  # JSON; the holder sees only the documents that pass it

    @property
    def is_token(self) -> bool:
        return self.patterns is not None

    def covers(self, name: str) -> bool:
        if self.patterns is None or name in self.patterns:
            return True
        return any(fnmatchcase(name, pattern) for pattern in self.patterns if "*" in pattern)

    def check_covers(self, name: str) -> None:
        """This never asks the store, so the answer cannot tell whether the corpus exists."""
        if not self.covers(name):
            raise ForbiddenError("The token is not for that corpus.")

    def check_may_write(self) -> None:
        if not self.may_write:
            raise ForbiddenError("The token only reads." if self.is_token else "The read key cannot write.")

    def check_is_key(self) -> None:
        if self.is_token:
            raise ForbiddenError("This needs a key. A token will not do.")

    def check_is_full_key(self) -> None:
        if self.is_token or not self.may_write:
            raise ForbiddenError("This needs the full key.")
