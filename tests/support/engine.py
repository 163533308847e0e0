"""The engine in this process, without HTTP or a background indexer."""

import json

import msgspec

from bm25_service.config import Config, Performance
from bm25_service.corpora import removals
from bm25_service.corpora.opening import open_catalog


def catalog_in(folder, database_url=None, **performance):
    return open_catalog(
        Config(
            folder,
            performance=Performance(**{"indexer_wait_seconds": 1, **performance}),
            database_url=database_url,
        )
    )


def remove_deleted_rows(catalog, name):
    while removals.remove_some(catalog.database, name, catalog.record(name).head):
        pass


def stored(document):
    return (
        document["id"],
        document["text"],
        json.dumps(document.get("fields", {})),
        json.dumps(document.get("metadata", {})),
    )


def as_sent(answer):
    return json.loads(msgspec.json.encode(answer))


def comparable(result):
    """What the oracle also gives."""
    return {key: value for key, value in as_sent(result).items() if key not in ("params", "took_ms")}
