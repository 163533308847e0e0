"""One corpus's long or failing work holds up no other's. These tests run the indexer's rounds by hand."""

import os
import resource
import time

import pytest

from bm25_service.corpora import log, views
from bm25_service.index import files
from bm25_service.indexer import loops, merging, sealing
from bm25_service.indexer.deaths import Witness
from bm25_service.indexer.loops import Indexer
from tests.support.engine import catalog_in, stored

TEXT = "fox " * 250  # four of these fill a step


@pytest.fixture
def catalog(tmp_path, monkeypatch):
    monkeypatch.setattr(loops, "_pause_seconds", lambda _: 0)  # every round looks for new work
    catalog = catalog_in(tmp_path, tail_bytes=1000, seal_bytes=4096)
    for name in ("large", "small"):
        catalog.create(name, {})
    yield catalog
    catalog.database.close()


def commit(catalog, name, texts=(), deleted=()):
    """Write as a request does, without waiting for the indexer."""
    documents = [stored({"id": id, "text": text}) for id, text in dict(texts).items()]
    with catalog.database.writing(name) as transaction:
        corpus = transaction.corpus(name)
        change, _ = log.addition(transaction, corpus, documents, "replace")
        seqs = [*change.deleted, *transaction.seqs_by_id(corpus, deleted).values()]
        progress = log.stage(transaction, corpus, log.Progress(), change._replace(deleted=seqs))
        transaction.save(log.advanced(corpus, progress))


def texts(count):
    return dict.fromkeys(map(str, range(count)), TEXT)


def new_indexer(catalog, witness=None):
    witness = witness or Witness()
    return Indexer(catalog, dict(witness.setbacks), witness.note_report)


def seal_all(catalog, witness=None):
    indexer = new_indexer(catalog, witness)
    while indexer.seal_round():
        pass


def ids_in(catalog, name):
    with catalog.snapshot(name) as snapshot:
        return [document.id for document in snapshot.fetch(1000)["documents"]]


def coverages(catalog, name):
    return catalog.folder(catalog.record(name)).coverages()


def ask_for_purge(catalog, name):
    with catalog.database.writing(name) as transaction:
        corpus = transaction.corpus(name)
        transaction.save(corpus._replace(purge_upto=corpus.head))


def is_purged(catalog, name):
    return all(each.as_of >= catalog.record(name).purge_upto for each in coverages(catalog, name))


@pytest.mark.parametrize("is_rebuild", [False, True])
def test_a_write_waits_for_one_step_of_another_corpus(catalog, is_rebuild):
    commit(catalog, "large", texts(40))
    if is_rebuild:
        seal_all(catalog)
        for path in catalog.config.data_dir.rglob("*.segment"):
            path.unlink()
    indexer = new_indexer(catalog)
    indexer.seal_round()
    commit(catalog, "small", texts(2))
    indexer.seal_round()
    assert ids_in(catalog, "small") == ["0", "1"]
    assert len(coverages(catalog, "large")) == 2
    seal_all(catalog)
    assert ids_in(catalog, "large") == list(texts(40))


@pytest.mark.parametrize("work", ["reindex", "purge"])
def test_a_purge_waits_for_one_step_of_another_corpus(catalog, work):
    for name, count in (("large", 40), ("small", 4)):
        commit(catalog, name, texts(count))
        seal_all(catalog)
        commit(catalog, name, deleted=list(texts(count))[::2])
        seal_all(catalog)
    if work == "purge":
        ask_for_purge(catalog, "large")
    else:
        with catalog.database.writing("large") as transaction:
            corpus = transaction.corpus("large")
            wanted = catalog.settings("large").changed({"fields": ["title"]})
            transaction.save(corpus._replace(next_settings=wanted.encode()))

    def large_is_done():
        return is_purged(catalog, "large") and not catalog.record("large").next_settings

    indexer = new_indexer(catalog)
    ask_for_purge(catalog, "small")
    indexer.maintain_round()
    assert is_purged(catalog, "small")
    assert not large_is_done()
    for _ in range(10):
        indexer.maintain_round()
    assert large_is_done()
    assert ids_in(catalog, "large") == list(texts(40))[1::2]


@pytest.fixture
def little_memory(monkeypatch):
    """The indexer runs out of memory on more than 2,500 characters. The clock only moves when a test says."""
    build, now = sealing.build_segment, [time.monotonic()]

    def build_or_die(rows, layout):
        if sum(row.size for row in rows) > 2500:
            raise MemoryError
        return build(rows, layout)

    monkeypatch.setattr(sealing, "build_segment", build_or_die)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


def die(catalog, witness):
    with pytest.raises(MemoryError):
        seal_all(catalog, witness)
    (job,) = witness.note_death()
    return witness.setbacks[job]


def test_the_next_indexer_pauses_the_work_that_was_fatal_and_halves_its_steps(catalog, little_memory):
    witness = Witness()
    commit(catalog, "large", texts(8))
    setback = die(catalog, witness)
    commit(catalog, "small", texts(2))
    seal_all(catalog, witness)
    assert (ids_in(catalog, "small"), ids_in(catalog, "large")) == (["0", "1"], [])
    little_memory[0] = setback.paused_until
    seal_all(catalog, witness)
    assert ids_in(catalog, "large") == list(texts(8))


def test_a_document_that_cannot_be_indexed_can_be_deleted(catalog, little_memory):
    witness, pauses = Witness(), []
    commit(catalog, "large", {"huge": TEXT * 10})
    for _ in range(8):
        setback = die(catalog, witness)
        pauses.append(round(setback.paused_until - little_memory[0]))
        little_memory[0] = setback.paused_until
    assert pauses == [1, 2, 4, 8, 16, 32, 60, 60]
    commit(catalog, "large", {"later": TEXT})
    commit(catalog, "large", deleted=["huge"])
    seal_all(catalog, witness)
    assert ids_in(catalog, "large") == ["later"]


def test_a_read_behind_the_head_still_sees_a_row_that_a_seal_left_out(catalog):
    commit(catalog, "large", {"old": "fox"})
    earlier = catalog.record("large")
    commit(catalog, "large", texts(8), deleted=["old"])
    assert sealing.seal(catalog, catalog.record("large"))
    sealing.seal(catalog, earlier)  # as another replica would, which saw only the first write
    assert ids_in(catalog, "large") == ["old"]
    seal_all(catalog)
    assert ids_in(catalog, "large") == list(texts(8))


def test_more_files_than_descriptors_are_searched_and_merged(catalog, monkeypatch):
    for module in (files, views):
        monkeypatch.setattr(module, "SMALL_FILE", 0)  # so that every file is mapped
    commit(catalog, "large", texts(160))
    seal_all(catalog)
    assert len(coverages(catalog, "large")) == 40
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    first_free = os.dup(0)
    os.close(first_free)
    resource.setrlimit(resource.RLIMIT_NOFILE, (first_free + 10, limits[1]))
    try:
        assert ids_in(catalog, "large") == list(texts(160))
        assert merging.merge_once(catalog, "large", quiet=True)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert len(coverages(catalog, "large")) == 1
