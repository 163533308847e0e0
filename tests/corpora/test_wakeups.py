import pytest

from bm25_service.corpora.wakeups import Wakeup
from bm25_service.corpora.writing.writer import Writer
from bm25_service.errors import UnavailableError
from tests.support.engine import catalog_in, stored


def test_only_a_write_that_waits_for_a_seal_wakes_the_indexer(tmp_path):
    catalog = catalog_in(tmp_path, tail_bytes=1000, indexer_wait_seconds=0)
    catalog.create("c", {})
    wakeup = Wakeup(tmp_path)
    Writer(catalog).add("c", [stored({"id": "small", "text": "fox"})], "replace")
    assert not wakeup.wait(0.01)
    with pytest.raises(UnavailableError):
        Writer(catalog).add("c", [stored({"id": "large", "text": "fox " * 1000})], "replace")
    assert wakeup.wait(10)
    assert not wakeup.wait(0.01)
