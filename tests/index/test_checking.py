"""A segment file is checked before its first use after each start, and not by the start itself."""

import os

import pytest

from bm25_service.corpora.writing.writer import Writer
from bm25_service.index import files
from bm25_service.indexer import sealing
from bm25_service.server import warming
from tests.support.engine import catalog_in, stored
from tests.support.needs import need


@pytest.fixture
def segment(tmp_path):
    catalog = catalog_in(tmp_path)
    catalog.create("c", {})
    Writer(catalog).add("c", [stored({"id": "a", "text": "fox"})], "replace")
    sealing.seal(catalog, catalog.record("c"))
    catalog.database.close()
    (path,) = tmp_path.rglob("*.segment")
    return path


def rot(path):
    before = path.stat()
    path.write_bytes(bytes(before.st_size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_start_that_runs_out_of_time_leaves_the_check_to_the_first_query(tmp_path, segment, monkeypatch):
    monkeypatch.setattr(warming, "_OPENING_SECONDS", -1)
    rot(segment)
    catalog = catalog_in(tmp_path)
    warming.warm_up(catalog)
    assert segment.exists()
    with pytest.raises(FileNotFoundError):
        files.read_segment(segment)
    assert not segment.exists()


def test_another_user_of_a_shared_volume_keeps_the_file_and_notices_damage(segment, monkeypatch):
    need(os.geteuid() == 0, "the right to change the user id")
    segment.chmod(0o660)
    segment.parent.chmod(0o770)
    monkeypatch.chdir(segment.parent)  # The folders above it are closed to others.
    path = segment.relative_to(segment.parent)
    os.seteuid(23456)
    try:
        files.require_check(path)
        _, file = files.read_segment(path)
        assert file.is_unchanged()
        path.write_bytes(b"damage")
        with pytest.raises(FileNotFoundError):
            files.read_segment(path)
        assert not file.is_unchanged()
    finally:
        os.seteuid(0)
