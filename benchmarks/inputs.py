"""The passages and queries that a benchmark runs on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec

from bm25_service.model import Json


@dataclass(frozen=True)
class Inputs:
    passages_file: Path
    queries_file: Path
    most_passages: int | None
    work: Path

    def lines(self) -> Iterator[bytes]:
        with self.passages_file.open("rb") as file:
            yield from islice(file, self.most_passages)

    def passages(self) -> Iterator[Json]:
        return map(msgspec.json.decode, self.lines())

    def texts(self) -> list[str]:
        return [passage["text"] for passage in self.passages()]

    def queries(self) -> list[str]:
        """Every other line. Tuning uses the rest, so the reported figures come from queries it never saw."""
        return self.queries_file.read_text(encoding="utf-8").splitlines()[1::2]
