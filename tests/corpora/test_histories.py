"""Whatever has happened to a corpus, it answers as the oracle does for the documents that are left."""

import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.corpora import log, removals
from bm25_service.corpora.writing import staging
from bm25_service.corpora.writing.selection import Selection
from bm25_service.corpora.writing.steps import Deletion, MetadataUpdate
from bm25_service.corpora.writing.writer import Writer
from bm25_service.indexer import merging, purging, sealing
from tests.oracle import ranking as oracle
from tests.oracle.filters import passes
from tests.support import generators
from tests.support.engine import (
    abandon,
    as_sent,
    catalog_in,
    comparable,
    let_lease_run_out,
    remove_deleted_rows,
    remove_dropped_rows,
    stored,
)
from tests.support.generators import randoms

IDS = [f"d{number}" for number in range(500)]


class History(RuleBasedStateMachine):
    def __init__(self, new_database):
        super().__init__()
        self.new_database = new_database

    @initialize(
        random=randoms, window_blocks=st.sampled_from([1, 2]), step_rows=st.sampled_from([7, 30, 4000])
    )
    def start(self, random, window_blocks, step_rows):
        self.folder = tempfile.TemporaryDirectory()
        self.tuning = {
            "window_blocks": window_blocks,
            "step_rows": step_rows,
            "seal_bytes": 30_000,
            "tail_bytes": 1 << 30,
            "database_url": self.new_database(),
        }
        self.documents, self.fields, self.analyzer = {}, ["title"], ()
        self.random = random
        # Two catalogs stand for two workers, which see the log at different moments.
        self.catalogs = [catalog_in(Path(self.folder.name), **self.tuning) for _ in range(2)]
        self.catalog.create("c", {"fields": self.fields})
        self.add(300, "replace")

    def teardown(self):
        if hasattr(self, "folder"):
            self.compare()
            for catalog in self.catalogs:
                catalog.database.close()
            self.folder.cleanup()

    @property
    def catalog(self):
        return self.random.choice(self.catalogs)

    def new_documents(self, count):
        documents = [generators.document(self.random, id) for id in self.random.choices(IDS, k=count)]
        return documents if self.fields else [{**document, "fields": {}} for document in documents]

    def remember(self, documents, on_duplicate="replace"):
        for document in documents:
            if on_duplicate == "replace":
                self.documents.pop(document["id"], None)
            self.documents.setdefault(document["id"], document)

    def selection(self):
        """Arguments that choose some documents, and the ids that they should choose."""
        ids = self.random.sample(IDS, self.random.choice([1, 20, 200]))
        filter = generators.filter(self.random)
        chosen = self.random.choice(
            [
                {"ids": ids},
                {"ids": ids},
                {"filter": filter},
                {"filter": filter},
                {"ids": ids, "filter": filter},
            ]
        )
        return chosen, [
            id
            for id, document in self.documents.items()
            if id in chosen.get("ids", [id]) and passes(document["metadata"], chosen.get("filter", {}))
        ]

    @rule(count=st.sampled_from([1, 5, 80, 200]), on_duplicate=st.sampled_from(["replace", "skip"]))
    def add(self, count, on_duplicate):
        documents, before = self.new_documents(count), len(self.documents)
        answer = Writer(self.catalog).add("c", list(map(stored, documents)), on_duplicate)
        self.remember(documents, on_duplicate)
        assert answer["added"] == len(self.documents) - before
        self.compare()

    @rule(count=st.sampled_from([0, 5, 200]), on_duplicate=st.sampled_from(["replace", "skip"]))
    def add_in_place_of_others(self, count, on_duplicate):
        documents, filter = self.new_documents(count), generators.filter(self.random)
        passing = {id for id, document in self.documents.items() if passes(document["metadata"], filter)}
        stale = passing - {document["id"] for document in documents}
        answer = Writer(self.catalog).add("c", list(map(stored, documents)), on_duplicate, replace=filter)
        assert answer["deleted"] == len(stale)
        for id in stale:
            del self.documents[id]
        self.remember(documents, on_duplicate)
        self.compare()

    @rule()
    def add_ahead_of_the_indexer(self):
        documents = self.new_documents(60)
        staging.await_turn(self.catalog, "c")
        with self.catalog.database.writing("c") as transaction:
            corpus = transaction.corpus("c")
            change, _ = log.addition(transaction, corpus, list(map(stored, documents)), "replace")
            transaction.save(log.advanced(corpus, log.stage(transaction, corpus, log.Progress(), change)))
        remove_deleted_rows(self.catalog, "c")
        self.compare()  # the write is not acknowledged yet, and none of it may show
        while sealing.seal(self.catalog, self.catalog.record("c"), halvings=1):
            self.compare()  # nor while it is sealed in part
        self.remember(documents)
        self.compare()

    @rule()
    def delete(self):
        chosen, ids = self.selection()
        assert Writer(self.catalog).delete("c", **chosen) == {"deleted": len(ids)}
        for id in ids:
            del self.documents[id]
        self.compare()

    @rule()
    def update_metadata(self):
        (chosen, ids), value = self.selection(), self.random.randint(0, 9)
        assert Writer(self.catalog).update_metadata("c", {"n": value, "a": None}, **chosen) == {
            "updated": len(ids)
        }
        for id in ids:
            self.documents[id]["metadata"]["n"] = value
            self.documents[id]["metadata"].pop("a", None)
        self.compare()

    @rule()
    def delete_all_and_add(self):
        assert Writer(self.catalog).delete("c") == {"deleted": len(self.documents)}
        self.documents.clear()
        self.add(200, "skip")

    @precondition(lambda self: len(self.documents) > 8 * self.tuning["step_rows"])
    @rule(deletes=st.booleans())
    def crash_in_a_mass_change(self, deletes):
        """What it has staged stays until a later rule writes."""
        catalog = self.catalog
        everything = Selection(catalog, "c", None, None)
        if deletes:
            assert abandon(catalog, "c", Deletion(catalog, everything), after=1)
        else:
            assert abandon(catalog, "c", MetadataUpdate(catalog, everything, {"n": "never"}), after=3)
        let_lease_run_out(catalog, "c")
        self.compare()

    @rule()
    def take_a_step_in_the_background(self):
        catalog = self.catalog
        staging.undo_some(catalog, "c")
        corpus = catalog.record("c")
        removals.remove_some(catalog.database, catalog.disk, corpus, corpus.head)
        self.compare()

    @rule(removes_rows=st.booleans())
    def drop_and_create(self, removes_rows):
        self.catalog.drop("c")
        if removes_rows:
            remove_dropped_rows(self.catalog)
        self.catalog.create("c", {"analyzer": Analyzer(*self.analyzer), "fields": self.fields})
        self.documents.clear()
        self.add(200, "skip")

    @rule()
    def seal(self):
        while sealing.seal(self.catalog, self.catalog.record("c")):
            pass
        self.compare()

    @rule()
    def merge(self):
        merging.merge_once(self.catalog, "c", quiet=True)
        self.compare()

    @rule()
    def remove_rows(self):
        remove_deleted_rows(self.catalog, "c")
        self.compare()

    @rule()
    def purge(self):
        with self.catalog.database.writing("c") as transaction:
            corpus = transaction.corpus("c")
            transaction.save(corpus._replace(purge_upto=corpus.head))
        while purging.purge_segments(self.catalog, self.catalog.record("c")):
            pass
        purging.purge(self.catalog, "c")
        self.compare()

    @rule()
    def restart(self):
        self.catalogs[0].database.close()
        self.catalogs[0] = catalog_in(Path(self.folder.name), **self.tuning)
        self.compare()

    @precondition(lambda self: any(Path(self.folder.name).rglob("*.segment")))
    @rule()
    def lose_a_segment(self):
        self.random.choice(
            sorted(Path(self.folder.name).rglob("*.segment"), key=lambda path: path.name)
        ).unlink()
        self.compare()

    @rule(
        analyzer=st.sampled_from([(), ("english",), ("english", True, True)]),
        fields=st.sampled_from([["title"], []]),
    )
    def change_layout(self, analyzer, fields):
        self.analyzer, self.fields = analyzer, fields
        self.catalog.change("c", {"analyzer": Analyzer(*analyzer), "fields": fields})
        self.compare()

    def is_ahead(self):
        corpus = self.catalog.record("c")
        return corpus.visible < corpus.head

    def compare(self):
        documents = list(self.documents.values())
        with self.catalog.snapshot("c") as snapshot:
            for share in (0, 0.2, 0.2, 0.5):
                request = generators.request(self.random, list(self.documents), self.fields, share)
                assert comparable(snapshot.searcher.search(request)) == oracle.search(
                    documents, request, self.fields, *self.analyzer
                )
            fetched = as_sent(snapshot.fetch(limit=len(IDS))["documents"])
        assert self.catalog.record("c").documents == len(documents) or self.is_ahead()
        assert [{"fields": {}, **document} for document in fetched] == documents


def test_any_history_equals_a_fresh_corpus(new_database):
    run_state_machine_as_test(
        lambda: History(new_database), settings=settings(max_examples=20, stateful_step_count=20)
    )
