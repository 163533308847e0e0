"""The engine in this process, without HTTP or a background indexer."""

import json
from contextlib import suppress
from functools import partial
from itertools import count, pairwise
from pathlib import Path
from unittest.mock import patch

import msgspec
import numpy as np

from bm25_service.budget import Budget
from bm25_service.config import Config, Performance
from bm25_service.corpora import removals
from bm25_service.corpora.opening import open_catalog
from bm25_service.corpora.writing import staging
from bm25_service.corpora.writing.writer import Writer
from bm25_service.documents import Row
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from bm25_service.search.searcher import Searcher


def catalog_in(folder, database_url=None, **performance):
    return open_catalog(
        Config(
            folder,
            performance=Performance(**{"indexer_wait_seconds": 1, **performance}),
            database_url=database_url,
        )
    )


def searcher_of(documents, analyzer, cuts=(), dead=()):
    """Without a store. A new segment starts at each of the `cuts`, and the `dead` documents are deleted."""
    layout = Layout(tuple({name: None for each in documents for name in each.get("fields", ())}), analyzer)
    rows = [Row(seq, seq + 1, *stored(document)) for seq, document in enumerate(documents)]
    segments = [
        build_segment(rows[start:end], layout) for start, end in pairwise([0, *sorted(cuts), len(rows)])
    ]
    index = IndexReader([LiveSegment.whole(each).without(np.array(dead, np.int64)) for each in segments])
    config = Config(Path())
    return Searcher(index, partial(map, rows.__getitem__), layout, {}, config, Budget(config.limits))


def remove_deleted_rows(catalog, name):
    corpus = catalog.record(name)
    while removals.remove_some(catalog.database, catalog.disk, corpus, corpus.head):
        pass


def remove_dropped_rows(catalog):
    for origin in catalog.dropped_origins():
        while removals.remove_some_dropped(catalog.database, catalog.disk, origin):
            pass


class Crash(BaseException):
    pass


def abandon(catalog, name, steps, after):
    """Stage some steps of a write, as a process that is then killed. Return False if it needed no more."""
    prepare, taken = steps.prepare, count()

    def prepare_or_crash():
        if next(taken) == after:
            raise Crash
        prepare()

    steps.prepare = prepare_or_crash
    with patch.object(staging, "give_up"), suppress(Crash):
        Writer(catalog)._write(name, steps)
        return False
    return True


def let_lease_run_out(catalog, name):
    with catalog.database.writing(name) as transaction:
        corpus = transaction.corpus(name)
        transaction.save(corpus._replace(lease=corpus.lease - 3600 * 10**9))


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


def split_and_thinned(random, documents, analyzer, deletes):
    """A searcher of the documents in three segments, with some deleted, and the documents that are left."""
    dead = random.sample(range(len(documents)), deletes)
    searcher = searcher_of(documents, analyzer, random.sample(range(1, len(documents)), 2), dead)
    return searcher, [each for seq, each in enumerate(documents) if seq not in dead]
