"""Settings. Each has a `BM25_*` variable, which is named after its field unless the field says otherwise."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import click

from bm25_service.errors import StartupError
from bm25_service.keys import configured_data_dir
from bm25_service.resources import cpu_limit, memory_limit

# Python, numba and the kernels take about this much memory in the server and the indexer together, before any
# work is done. The rest is *spare*, and the defaults that cost memory are shares of it. Under a very low
# limit they stop shrinking, since the client's batches of 8 MiB must still fit a body.
_IDLE_BYTES = 256 << 20
_MIN_SPARE_BYTES = 128 << 20

# By default there is a worker for each CPU, if each has this much spare memory: half for its bodies and its
# cache, and half left to the indexer. Each worker also takes connections to the store, so on a large machine
# the default stops at eight. `--workers` can ask for more.
_SPARE_BYTES_PER_WORKER = 256 << 20
_MAX_DEFAULT_WORKERS = 8

# A segment holds at most 2^20 documents, each of which counts as 128 bytes or more, and has 32-bit offsets. A
# setting that could take it past either counts as this much.
_LARGEST_SIZES = {"tail_bytes": 128 << 20, "seal_bytes": 128 << 20, "segment_bytes": 2 << 30}


def _sized(default: int, spare_bytes_each: int) -> int:
    """A field whose default is lowered until each unit of it has so many bytes of spare memory."""
    return field(default=default, metadata={"spare_bytes_each": spare_bytes_each})


@dataclass(frozen=True)
class _Numbers:
    @classmethod
    def from_environment(cls, spare_bytes: int) -> Self:
        sized = {
            each.name: min(getattr(cls, each.name), spare_bytes // each.metadata["spare_bytes_each"])
            for each in fields(cls)
            if "spare_bytes_each" in each.metadata
        }
        variables = cls.variables().items()
        given = {name: _positive(variable) for name, variable in variables if os.getenv(variable)}
        return cls(**sized | given)

    @classmethod
    def variables(cls) -> dict[str, str]:
        """The variable of each field."""
        return {each.name: each.metadata.get("variable", f"BM25_{each.name.upper()}") for each in fields(cls)}


@dataclass(frozen=True)
class Limits(_Numbers):
    # A body is held several times over while it is parsed, and a small value grows to about 100 bytes.
    max_body_bytes: int = _sized(64 << 20, spare_bytes_each=8)
    max_json_values: int = _sized(4_000_000, spare_bytes_each=128)
    # The indexer can make a step smaller, but not smaller than a document. One whose words or metadata values
    # all differ takes 35 to 100 times its size to index, and more in a corpus with many fields.
    max_document_bytes: int = _sized(64 << 20, spare_bytes_each=128)
    max_documents: int = 100_000
    max_id_bytes: int = 2048
    max_depth: int = 32
    max_query_characters: int = 1_000_000
    max_query_terms: int = 4096
    max_document_terms: int = 250_000
    max_phrases: int = 1000
    max_synonyms: int = 50_000  # members of all the groups together
    max_typos: int = 256  # unknown words of a query for which a repair is sought
    max_results: int = 10_000
    max_facets: int = 32
    max_context: int = 1000  # documents on one side of a hit
    max_batch: int = 1000
    max_fields: int = 16
    max_token_corpora: int = 256
    max_judgments: int = 10_000
    max_update_bytes: int = 256 << 20
    max_answer_bytes: int = 256 << 20
    max_query_seconds: int = 10
    max_tuning_seconds: int = 600
    max_queued: int = 128  # requests of one kind to one corpus in one worker
    max_unread_bytes: int = 128 << 20  # of answers in one worker
    max_unread_seconds: int = 30

    def describe(self, name: str) -> str:
        return f"the limit of {getattr(self, name):,} (BM25_{name.upper()})"


@dataclass(frozen=True)
class Performance(_Numbers):
    """These trade time against memory. None of them changes a result."""

    tail_bytes: int = 256 << 10  # the most text that a worker indexes for itself
    # The most text that is indexed in one go. The share leaves room for a merge beside it. If unusual text
    # needs more all the same, the indexer dies, and the next one takes smaller steps.
    seal_bytes: int = _sized(16 << 20, spare_bytes_each=64)
    # Where merging stops. A merge takes about half the memory of the segment that it makes, and several times
    # that if nearly all words differ.
    segment_bytes: int = _sized(384 << 20, spare_bytes_each=3)
    # What each process keeps of corpora that are open.
    cache_bytes: int = _sized(128 << 20, spare_bytes_each=32)
    index_bytes: int | None = None  # how much index this replica keeps; None for that of every corpus
    database_connections: int = 40  # to PostgreSQL, for all of a replica's workers together
    step_rows: int = 4000  # the most rows that one transaction of a large change handles
    lease_seconds: int = 10  # how long a large change may go without a step before it is undone
    # How many blocks of 64 documents are pruned together. A byte for each should fit the CPU's cache.
    window_blocks: int = field(default=512, metadata={"variable": "BM25_WINDOW_WORDS"})
    # How long a request waits for the indexer.
    indexer_wait_seconds: int = field(default=120, metadata={"variable": "BM25_PATIENCE_SECONDS"})

    def __post_init__(self) -> None:
        for name, most in _LARGEST_SIZES.items():
            object.__setattr__(self, name, min(getattr(self, name), most))


@dataclass(frozen=True)
class Config:
    data_dir: Path
    limits: Limits = field(default_factory=Limits)
    performance: Performance = field(default_factory=Performance)
    database_url: str | None = field(default=None, repr=False)  # it may hold a password
    no_auth: bool = False
    log_requests: bool = True
    memory_bytes: int = field(default_factory=memory_limit)  # for all of the service's processes together

    @property
    def default_workers(self) -> int:
        affordable = max(1, spare_bytes(self.memory_bytes) // _SPARE_BYTES_PER_WORKER)
        return min(cpu_limit(), affordable, _MAX_DEFAULT_WORKERS)

    @classmethod
    def from_environment(cls, **given: Any) -> Self:
        memory = _positive("BM25_MEMORY_BYTES") if os.getenv("BM25_MEMORY_BYTES") else memory_limit()
        found: dict[str, Any] = {
            "data_dir": given.get("data_dir") or configured_data_dir(),
            "limits": Limits.from_environment(spare_bytes(memory)),
            "performance": Performance.from_environment(spare_bytes(memory)),
            "memory_bytes": memory,
            "database_url": os.getenv("BM25_DATABASE_URL") or None,
            "no_auth": _switch("BM25_NO_AUTH", False),
            "log_requests": _switch("BM25_LOG_REQUESTS", True),
        }
        return cls(**found | given)


def spare_bytes(memory_bytes: int) -> int:
    """How much of the service's memory is left for work."""
    return max(memory_bytes - _IDLE_BYTES, _MIN_SPARE_BYTES)


def _switch(variable: str, default: bool) -> bool:
    try:
        return bool(click.BOOL(os.getenv(variable) or default))
    except click.BadParameter:
        raise StartupError(f"{variable} must be true or false, not {os.getenv(variable)!r}.") from None


def _positive(variable: str) -> int:
    value = os.environ[variable]
    if not value.isdecimal() or int(value) < 1:
        raise StartupError(f"{variable} must be a whole number above 0, not {value!r}.")
    return int(value)
