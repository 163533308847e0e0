"""What to measure at one size, and on which queries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from random import Random

import msgspec

from benchmarks.inputs import Inputs
from benchmarks.peers.recombining import resized
from bm25_service.documents import Json

PARTS = ("indexing", "load", "engine", "http", "options", "one", "latency", "startup", "write", "churn")
CORPUS, TITLED = "passages", "titled"
K1, B = 1.2, 0.75
WORDS = r"[^\W_]+"
_MOST_CUT_FROM = 1_000_000


@dataclass(frozen=True)
class Plan:
    source: Inputs
    size: int
    parts: Sequence[str]
    long_queries_file: Path | None
    opensearch: Path | None
    warm_up_seconds: int

    @cached_property
    def inputs(self) -> Inputs:
        return resized(self.source, self.size)

    @property
    def is_huge(self) -> bool:
        """Then there are fewer queries, and nothing that needs a second copy of the passages."""
        return self.size > 2_000_000

    @property
    def is_small(self) -> bool:
        """Then there are more rounds, and no figures on churn, which would show nothing."""
        return self.size < 100_000

    @property
    def rounds(self) -> int:
        return 5 if self.is_small else 3

    def wants(self, *parts: str) -> bool:
        return any(part in self.parts for part in parts)

    def short_queries(self) -> list[str]:
        return _sample(self.source.queries(), 300 if self.is_huge else 2000)

    def long_queries(self) -> list[str]:
        if not self.long_queries_file:
            return []
        texts = [
            msgspec.json.decode(line)["text"] for line in self.long_queries_file.read_bytes().splitlines()
        ]
        return _sample(self.source.half(texts), 16 if self.is_huge else 100)

    def in_domain_queries(self) -> list[str]:
        """Two to eight words in a row, from a passage."""
        random, queries = Random(1), []
        for passage in self.some_passages(2 * len(self.short_queries())):
            words, length = re.findall(WORDS, passage["text"]), random.randint(2, 8)
            start = random.randint(0, max(0, len(words) - length))
            queries.append(" ".join(words[start : start + length]))
        return list(filter(None, self.source.half(queries)))

    def some_passages(self, count: int) -> list[Json]:
        lines = list(islice(self.inputs.lines(), _MOST_CUT_FROM))
        return list(map(msgspec.json.decode, Random(1).choices(lines, k=count)))


def _sample(queries: list[str], most: int) -> list[str]:
    """In random order, so that any stretch of them is a fair sample too."""
    return Random(1).sample(queries, min(most, len(queries)))
