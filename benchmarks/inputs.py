"""The passages and queries that a benchmark runs on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec

from bm25_service.documents import Json


@dataclass(frozen=True)
class Inputs:
    passages_file: Path
    queries_file: Path
    most_passages: int | None
    work: Path
    tuning: bool = False

    def lines(self) -> Iterator[bytes]:
        with self.passages_file.open("rb") as file:
            yield from islice(file, self.most_passages)

    def passages(self) -> Iterator[Json]:
        return map(msgspec.json.decode, self.lines())

    def texts(self) -> Iterator[str]:
        return (passage["text"] for passage in self.passages())

    def queries(self) -> list[str]:
        return self.half(self.queries_file.read_text(encoding="utf-8").splitlines())

    def half(self, queries: list[str]) -> list[str]:
        """Every other one. Tuning uses the rest, so the reported figures come from queries it never saw."""
        return queries[0::2] if self.tuning else queries[1::2]
