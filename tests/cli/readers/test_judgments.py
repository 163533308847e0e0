import gzip
from pathlib import Path

import pytest

from bm25_service.cli.readers import ReadError
from bm25_service.cli.readers.judgments import read_judgments

QUERIES = '{"_id": "007", "text": "reset", "metadata": {}}\n{"_id": 2, "text": "of another split"}\n'
QRELS = "query-id\tcorpus-id\tscore\n007\ta\t2\n007\tb\t0\n"


@pytest.fixture
def read(write):
    def read(qrels=QRELS, queries=QUERIES, qrels_file="test.tsv"):
        write("queries.jsonl", queries)
        write(f"qrels/{qrels_file}", qrels)
        return read_judgments(Path(), "test", "utf-8-sig", ignore_identical_ids=False)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        {},
        {"qrels": "\ufeff" + QRELS.replace("\n", "\r\n") + "\r\n"},
        {"qrels": QRELS.replace("\t2", "\t2.0")},
        {"qrels": QRELS.partition("\n")[2]},
        {"qrels": gzip.compress(QRELS.encode()), "qrels_file": "test.tsv.gz"},
    ],
    ids=["plain", "windows", "decimal point", "no header", "gzip"],
)
def test_the_judged_queries_are_read(read, saved):
    assert read(**saved) == {"007": {"query": "reset", "relevant": {"a": 2, "b": 0}, "ignore": []}}


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ({"qrels": QRELS + "7\ta\t1"}, "line 4: queries.jsonl has no query '7'"),
        ({"qrels": QRELS + "007\ta\t1"}, "line 4: .* another grade"),
        ({"qrels": "007\ta\t0.5"}, "line 1: expected .* a whole score"),
        ({"qrels": "007 0 a 1"}, "line 1: expected .* tabs"),
        ({"qrels": ""}, "no judgments"),
        ({"qrels_file": "dev.tsv"}, "test.tsv: no such file"),
        ({"queries": '{"text": "no id"}'}, 'line 1: .*"_id"'),
        ({"queries": QUERIES + '{"_id": "2", "text": "other"}'}, "line 3: another query"),
    ],
)
def test_a_fault_is_named_with_its_place(read, saved, message):
    with pytest.raises(ReadError, match=message):
        read(**saved)
