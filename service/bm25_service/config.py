"""Settings. Each has a `BM25_*` variable, which is named after its field unless the field says otherwise."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import click

from bm25_service.errors import StartupError
from bm25_service.keys import configured_data_dir


@dataclass(frozen=True)
class _Numbers:
    @classmethod
    def from_environment(cls) -> Self:
        variables = cls.variables().items()
        return cls(**{name: _positive(variable) for name, variable in variables if os.getenv(variable)})

    @classmethod
    def variables(cls) -> dict[str, str]:
        """The variable of each field."""
        return {each.name: each.metadata.get("variable", f"BM25_{each.name.upper()}") for each in fields(cls)}


@dataclass(frozen=True)
class Limits(_Numbers):
    max_body_bytes: int = 64 << 20
    max_json_values: int = 4_000_000
    max_documents: int = 100_000
    max_id_bytes: int = 2048
    max_depth: int = 32
    max_query_characters: int = 1_000_000
    max_query_terms: int = 4096
    max_document_terms: int = 250_000
    max_phrases: int = 1000
    max_results: int = 10_000
    max_batch: int = 1000
    max_fields: int = 16
    max_judgments: int = 10_000
    max_update_bytes: int = 256 << 20
    max_answer_bytes: int = 256 << 20
    max_query_seconds: int = 10
    max_tuning_seconds: int = 600
    max_queued: int = 128  # requests of one kind in one worker

    def describe(self, name: str) -> str:
        return f"the limit of {getattr(self, name):,} (BM25_{name.upper()})"


@dataclass(frozen=True)
class Performance(_Numbers):
    """These trade time against memory. None of them changes a result."""

    tail_bytes: int = 256 << 10  # the most text that a worker indexes for itself
    seal_bytes: int = 16 << 20  # the most text that is indexed in one go
    segment_bytes: int = 1 << 30  # where merging stops, which bounds its memory
    cache_bytes: int = 128 << 20  # what a worker keeps of corpora that are open
    # How many blocks of 64 documents are pruned together. A byte for each should fit the CPU's cache.
    window_blocks: int = field(default=512, metadata={"variable": "BM25_WINDOW_WORDS"})
    # How long a request waits for the indexer.
    indexer_wait_seconds: int = field(default=120, metadata={"variable": "BM25_PATIENCE_SECONDS"})


@dataclass(frozen=True)
class Config:
    data_dir: Path
    limits: Limits = field(default_factory=Limits)
    performance: Performance = field(default_factory=Performance)
    database_url: str | None = field(default=None, repr=False)  # it may hold a password
    no_auth: bool = False
    log_requests: bool = True

    @classmethod
    def from_environment(cls, **given: Any) -> Self:
        found: dict[str, Any] = {
            "data_dir": given.get("data_dir") or configured_data_dir(),
            "limits": Limits.from_environment(),
            "performance": Performance.from_environment(),
            "database_url": os.getenv("BM25_DATABASE_URL") or None,
            "no_auth": _switch("BM25_NO_AUTH", False),
            "log_requests": _switch("BM25_LOG_REQUESTS", True),
        }
        return cls(**found | given)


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
