"""A large change takes several transactions, and still happens all at once or not at all."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from bm25_service.corpora.writing import staging
from bm25_service.corpora.writing.selection import Selection
from bm25_service.corpora.writing.steps import Addition, Deletion, MetadataUpdate, Replacement
from bm25_service.corpora.writing.writer import Writer
from bm25_service.errors import UnavailableError
from bm25_service.indexer import sealing
from bm25_service.store import transaction
from bm25_service.store.moving import copy_corpora
from bm25_service.store.sqlite.backup import back_up
from tests.support.engine import (
    abandon,
    as_sent,
    catalog_in,
    let_lease_run_out,
    remove_dropped_rows,
)

DOCUMENTS = [(str(number), "fox", "{}", f'{{"n":{number}}}') for number in range(100)]


def filled(folder, database_url=None):
    catalog = catalog_in(folder, database_url, step_rows=4, tail_bytes=1 << 30, indexer_wait_seconds=30)
    for name in ("c", "other"):
        catalog.create(name, {})
        Writer(catalog).add(name, DOCUMENTS, "fail")
    return catalog


def contents(catalog, name="c"):
    with catalog.snapshot(name) as snapshot:
        return as_sent(snapshot.fetch(1000)["documents"])


def update_of_all(catalog):
    return MetadataUpdate(catalog, Selection(catalog, "c", None, None), {"n": "new"})


def deletion_of_all(catalog):
    return Deletion(catalog, Selection(catalog, "c", None, None))


def replacement_of_all(catalog):
    addition = Addition([("50", "new", "{}", "{}"), ("new", "new", "{}", "{}")], "replace")
    return Replacement(catalog, Selection(catalog, "c", None, {"n": {"$gte": 0}}), addition)


def between_steps(monkeypatch, action):
    """Run an action once, when the next mass update has staged its first step."""
    prepare, actions = MetadataUpdate.prepare, [action]

    def act_and_prepare(steps):
        if steps.progress.written and actions:
            actions.pop()()
        prepare(steps)

    monkeypatch.setattr(MetadataUpdate, "prepare", act_and_prepare)


def test_between_steps_other_corpora_are_written_and_writers_of_this_one_wait(
    tmp_path, new_database, monkeypatch
):
    catalog, queued = filled(tmp_path, new_database()), []
    writer, before = Writer(catalog), contents(catalog)

    def meanwhile():
        queued.append(threads.submit(writer.delete, "c", filter={"n": "new"}))
        queued.append(threads.submit(writer.add, "c", [("late", "", "{}", "{}")], "fail"))
        assert writer.delete("other", ["0"]) == {"deleted": 1}
        assert contents(catalog) == before

    between_steps(monkeypatch, meanwhile)
    with ThreadPoolExecutor() as threads:
        assert writer.update_metadata("c", {"n": "new"}) == {"updated": 100}
    assert queued[0].result() == {"deleted": 100}
    assert [document["id"] for document in contents(catalog)] == ["late"]


def test_a_writer_that_was_too_slow_for_its_lease_changes_nothing(tmp_path, new_database, monkeypatch):
    catalog = filled(tmp_path, new_database())
    before = contents(catalog)

    def take_over():
        let_lease_run_out(catalog, "c")
        Writer(catalog).delete("c", ["0"])

    between_steps(monkeypatch, take_over)
    with pytest.raises(UnavailableError, match="nothing was changed"):
        Writer(catalog).update_metadata("c", {"n": "new"})
    assert contents(catalog) == before[1:]


@pytest.mark.parametrize("change", [update_of_all, deletion_of_all, replacement_of_all])
def test_copies_hold_what_has_taken_effect_and_nothing_else(tmp_path, postgres, change):
    catalog = filled(tmp_path / "data")
    Writer(catalog).delete("c", filter={"n": {"$lt": 20}})
    catalog.drop("other")
    expected = contents(catalog)
    assert abandon(catalog, "c", change(catalog), after=2)
    assert back_up(tmp_path / "data", tmp_path / "copy") == (1, 80)
    moved = catalog_in(tmp_path / "replica", postgres.new_database())
    assert copy_corpora(catalog.database, moved.database) == (1, 80)
    for copy in (catalog_in(tmp_path / "copy"), moved):
        assert contents(copy) == expected
        assert Writer(copy).add("c", DOCUMENTS, "skip")["added"] == 20
        copy.create("other", {})
        assert Writer(copy).add("other", DOCUMENTS, "fail")["added"] == 100


def test_a_dropped_range_of_seqs_is_reused_only_once_it_is_empty(tmp_path, new_database):
    catalog = filled(tmp_path, new_database())
    origin = catalog.record("c").origin
    Writer(catalog).delete("c", filter={"n": {"$lt": 20}})
    assert abandon(catalog, "c", update_of_all(catalog), after=2)
    catalog.drop("c")
    catalog.create("c", {})
    assert catalog.record("c").origin != origin
    remove_dropped_rows(catalog)
    catalog.create("next", {})
    assert catalog.record("next").origin == origin
    Writer(catalog).add("next", DOCUMENTS * 2, "replace")
    Writer(catalog).update_metadata("next", {"n": "new"})
    assert len(contents(catalog, "next")) == len(contents(catalog, "other")) == 100


def test_a_large_replacement_takes_effect_whole_or_not_at_all(tmp_path, new_database):
    catalog = filled(tmp_path, new_database())
    before = contents(catalog)
    assert abandon(catalog, "c", replacement_of_all(catalog), after=3)
    assert contents(catalog) == before
    let_lease_run_out(catalog, "c")
    answer = Writer(catalog)._write("c", replacement_of_all(catalog))
    assert answer == {"ids": ["50", "new"], "added": 1, "replaced": 1, "skipped": 0, "deleted": 99}
    assert [document["text"] for document in contents(catalog)] == ["new", "new"]
    assert catalog.record("c").documents == 2


def test_a_live_lease_is_not_undone(tmp_path):
    catalog = filled(tmp_path)
    assert abandon(catalog, "c", update_of_all(catalog), after=2)
    assert not staging.undo_some(catalog, "c")
    assert catalog.record("c").lease


def test_a_view_reads_a_long_list_of_deleted_rows_in_parts(tmp_path, monkeypatch):
    catalog = filled(tmp_path)
    sealing.seal(catalog, catalog.record("c"))
    monkeypatch.setattr(transaction, "_SEQS_AT_ONCE", 7)
    Writer(catalog).update_metadata("c", {"n": "new"})
    assert [document["metadata"] for document in contents(catalog)] == [{"n": "new"}] * 100
