"""Both sides of every boundary in the segment format, as built, as merged and as read from a file."""

from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from bm25_service.arrays.string_table import ABSENT
from bm25_service.budget import Budget
from bm25_service.config import Config, Performance
from bm25_service.documents import Row
from bm25_service.errors import InvalidRequestError
from bm25_service.index import files, tokens
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.postings import inverting
from bm25_service.index.segment import MAX_DOCS, build_segment, merge_segments
from bm25_service.search.scoring import explanation
from bm25_service.search.searcher import Searcher
from tests.oracle import ranking as oracle
from tests.support import generators
from tests.support.engine import comparable, stored
from tests.support.generators import randoms

CONFIG = Config(Path(), performance=Performance(window_blocks=2))


def rows_of(texts):
    return [Row(seq, seq + 1, str(seq), text, "{}", "{}") for seq, text in enumerate(texts)]


def searcher_of(segment, rows, layout=Layout(), deleted=()):  # noqa: B008
    index = IndexReader([LiveSegment.whole(segment).without(np.array(deleted, np.int64))])
    return Searcher(index, partial(map, rows.__getitem__), layout, {}, CONFIG, Budget(CONFIG.limits))


def found(searcher, query, **options):
    return sorted(int(hit.id) for hit in searcher.search({"query": query, "include": [], **options})["hits"])


@pytest.mark.parametrize("holders", [5, 6, 7, 40], ids=lambda holders: f"in {holders} of 256")
@pytest.mark.parametrize("other_form_holders", [0, 6, 7, 9])
def test_tfs_are_exact_around_the_limits_of_sparse_dense_and_exception_lists(holders, other_form_holders):
    """A list of more than 6 is dense here. Tfs are stored up to 14 or 254, and exceptions store tf + 1."""
    tfs = [1, 13, 14, 15, 253, 254, 255, 1000, 0]
    texts = ["pad " * (1 + doc % 7) for doc in range(256)]
    for doc in range(holders):
        texts[doc * 6] += "fox " * tfs[doc % 9]
    for doc in range(other_form_holders):
        texts[doc * 6] += "Fox " * tfs[(doc + 2) % 7]
    rows = rows_of(texts)
    segment = build_segment(rows, Layout())
    for deleted in ([], [6, 48]):
        searcher = searcher_of(segment, rows, deleted=deleted)
        documents = [
            {"id": row.id, "text": row.text, "fields": {}, "metadata": {}}
            for row in rows
            if row.seq not in deleted
        ]
        for query in ("fox", "Fox pad"):
            for options in ({}, {"formula": "tf", "top_k": 2}, {"operator": "and", "count": True}):
                for case_sensitive in (False, True):
                    request = {"query": query, "case_sensitive": case_sensitive, **options}
                    request["include"] = ["contributions"]
                    assert comparable(searcher.search(request)) == oracle.search(documents, request, ())


def test_words_and_phrases_are_found_on_both_sides_of_each_width_of_a_token():
    """Equally frequent terms get ids in order, three each, so that some have forms of two widths."""
    texts = [f"w{number} W{number} w{number + 1} W{number + 1}" for number in range(0, 5600, 2)]
    rows = rows_of(texts)
    searcher = searcher_of(build_segment(rows, Layout()), rows)
    for number in (*range(38, 48, 2), *range(5456, 5466, 2)):
        for case_sensitive in (False, True):
            search = partial(found, searcher, f"w{number}", case_sensitive=case_sensitive)
            assert search(phrases=[f"W{number} w{number + 1}"]) == [number // 2]
            assert search(phrases=[f"w{number} W{number}"]) == [number // 2]
            assert search(phrases=[f"w{number + 1} w{number}"]) == []


@pytest.mark.parametrize("phrase", ["x y", "x x y", "x y x y z z"])
def test_a_phrase_is_counted_at_every_place_in_a_field_and_never_across_two(phrase):
    """Fields are searched 64 bytes at a time, by up to four words. Here a word takes one byte."""
    *opening, last = phrase.split()
    texts = [" ".join([last, *["pad"] * size, *opening]) for size in range(140)]
    texts += [f"{'pad ' * size}{phrase}{' pad' * (size % 3 * 40)}" for size in range(140)]
    texts += [f"{phrase} {'pad ' * size}{phrase}" for size in range(140)]
    rows = rows_of(texts)
    searcher = searcher_of(build_segment(rows, Layout()), rows)
    assert found(searcher, "x", phrases=[phrase], top_k=500) == list(range(140, 420))
    hits = searcher.search({"query": "it", "synonyms": [["it", phrase]], "top_k": 500})["hits"]
    tfs = {int(hit.id): hit.contributions[0].tf for hit in hits}
    assert tfs == {doc: doc // 140 for doc in range(140, 420)}


def test_a_segment_holds_its_last_doc_and_forms_of_four_bytes_and_no_more_docs():
    rows = rows_of(f"{seq}a {seq}b" for seq in range(MAX_DOCS))
    rows[-1] = rows[-1]._replace(text="one two three four")
    searcher = searcher_of(build_segment(rows, Layout()), rows)
    assert found(searcher, "0a four") == [0, MAX_DOCS - 1]
    assert found(searcher, "one", phrases=["one two three four"]) == [MAX_DOCS - 1]
    assert searcher.index.doc_ids_of(["0", "x", str(MAX_DOCS - 1)]).tolist() == [0, ABSENT, MAX_DOCS - 1]
    with pytest.raises(InvalidRequestError, match="At most 1,048,576 documents"):
        build_segment([Row(0, 0, "", "", "{}", "{}")] * (MAX_DOCS + 1), Layout())


@settings(max_examples=25)
@given(random=randoms)
def test_a_merge_in_small_ranges_and_pieces_read_from_its_file_equals_the_oracle(random, tmp_path_factory):
    folder, layout = tmp_path_factory.mktemp("segments"), Layout(("title",))
    written = [generators.document(random, str(seq)) for seq in range(150)]
    rows = [Row(seq, seq + 1, *stored(document)) for seq, document in enumerate(written)]
    deleted = random.sample(range(150), random.choice([0, 20, 150]))
    documents = [document for seq, document in enumerate(written) if seq not in deleted]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inverting, "_TOKENS_PER_RANGE", random.choice([1, 300]))
        patch.setattr(tokens, "_BYTES_AT_ONCE", random.choice([1, 300]))
        parts = [
            LiveSegment.whole(build_segment(rows[start:end], layout)).without(np.array(deleted, np.int64))
            for start, end in pairwise([0, *sorted(random.choices(range(150), k=2)), 150])
        ]
        merged = merge_segments([(part.segment, part.live) for part in parts], layout, folder)
    files.write_segment(merged, folder / "merged")
    assert [path.name for path in folder.iterdir()] == ["merged"]
    searcher = searcher_of(files.read_segment(folder / "merged")[0], rows, layout)
    for _ in range(4):
        request = generators.request(random, [document["id"] for document in written], share=0.3)
        assert comparable(searcher.search(request)) == oracle.search(documents, request, layout.fields)


def test_more_contributions_than_there_is_room_for_at_first_are_all_given():
    words = " ".join(map(str, range(explanation._FIRST_CAPACITY // 100 + 1)))
    rows = rows_of([words] * 100)
    hits = searcher_of(build_segment(rows, Layout()), rows).search({"query": words, "top_k": 100})["hits"]
    assert {len(hit.contributions) for hit in hits} == {len(words.split())}


def test_a_file_of_another_version_is_removed_unread(tmp_path, monkeypatch):
    files.write_segment(build_segment(rows_of(["fox"]), Layout()), tmp_path / "old")
    monkeypatch.setattr(files, "VERSION", files.VERSION + 1)
    with pytest.raises(FileNotFoundError):
        files.read_segment(tmp_path / "old")
    assert not list(tmp_path.iterdir())
