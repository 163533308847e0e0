import os
import stat
import subprocess
from contextlib import suppress
from random import Random
from uuid import uuid4

import pytest

from bm25_service.corpora.writing.writer import Writer
from bm25_service.errors import StorageFullError
from tests.support import generators
from tests.support.api import Api, Corpus
from tests.support.engine import catalog_in, remove_deleted_rows, remove_dropped_rows
from tests.support.needs import need
from tests.support.server import Server, wait_until


def documents(seed, count=3000):
    random = Random(seed)
    return [{"id": str(id), "text": generators.text(random, 200)} for id in range(count)]


def disk_use(folder):
    """Less the write-ahead log and the reserve, which have fixed limits."""
    listing = subprocess.run(
        ["du", "-sk", "--exclude=*-wal", "--exclude=reserve", folder], capture_output=True, text=True
    )
    return int(listing.stdout.split()[0])


@pytest.fixture
def small_disk(tmp_path):
    mounted = subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", tmp_path], capture_output=True
    )
    need(mounted.returncode == 0, "the right to mount a tmpfs")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk_refuses_writes_and_serves_reads_until_there_is_room(small_disk):
    with Server(small_disk / "data") as server:
        corpus = Api(server.url).create("c")
        corpus.put(kept="fox")
        with pytest.raises(OSError, match="No space"):
            (small_disk / "ballast").write_bytes(bytes(48 << 20))
        for body in (documents(1), ["a small one" * 1000]):
            response = corpus.call("documents", {"documents": body})
            assert (response.status_code, response.json()["code"]) == (507, "storage_full")
        for _ in range(8):  # on both workers
            assert Corpus(Api(server.url), "c").find("fox") == ["kept"]

        (small_disk / "ballast").unlink()
        corpus.add(*documents(1))
        assert corpus.info()["documents"] == 3001


def fill_to_the_last_byte(disk):
    with suppress(OSError), (disk / "ballast").open("ab", buffering=0) as ballast:
        while True:
            ballast.write(bytes(1 << 20))


@pytest.mark.parametrize("way_out", ["drop", "all", "ids", "filter"])
def test_a_full_disk_can_be_emptied_even_after_a_restart(small_disk, way_out):
    def fill_corpus(name):
        added = []
        with suppress(StorageFullError):
            while True:
                batch = [(uuid4().hex, "fox " * 100, "{}", f'{{"n": {n % 4}}}') for n in range(100)]
                added += Writer(catalog).add(name, batch, "fail")["ids"]
        return added

    (small_disk / "ballast").write_bytes(bytes(32 << 20))
    catalog = catalog_in(small_disk / "data", tail_bytes=1 << 30)
    assert 0 < (small_disk / "data/reserve").stat().st_size <= 0.05 * (48 << 20)
    catalog.create("c", {})
    catalog.create("other", {})
    ids = []
    while added := fill_corpus("c"):
        ids += added
        assert catalog.database.erase()  # This gives back the room of the write-ahead log.
    fill_to_the_last_byte(small_disk)
    catalog.database.close()

    catalog = catalog_in(small_disk / "data", tail_bytes=1 << 30)
    assert not fill_corpus("other")
    if way_out == "drop":
        catalog.drop("c")
        remove_dropped_rows(catalog)
    else:
        chosen = {
            "all": {},
            "ids": {"ids": ids[: len(ids) * 3 // 4]},
            "filter": {"filter": {"n": {"$gt": 0}}},
        }
        deleted = Writer(catalog).delete("c", **chosen[way_out])["deleted"]
        assert deleted == (len(ids) if way_out == "all" else len(ids) * 3 // 4)
        remove_deleted_rows(catalog, "c")
    catalog.database.release_space()
    assert catalog.database.erase()
    assert fill_corpus("other")
    assert (small_disk / "data/reserve").stat().st_size
    catalog.database.close()


def overwrite(path):
    with path.open("r+b") as file:
        file.seek(2000)
        file.write(b"\xff" * (path.stat().st_size // 2))


def rot(path):
    """Damage that leaves the file's size and times as they were."""
    before = path.stat()
    overwrite(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_lost_or_damaged_segment_is_rebuilt_from_the_store(tmp_path):
    with Server(tmp_path) as server:
        corpus = Api(server.url).create("c")
        corpus.add(*documents(1))
        expected = corpus.query("the cat w7")["hits"]
        for harm in (
            os.unlink,
            lambda path: os.truncate(path, 1000),
            lambda path: os.truncate(path, 0),
            overwrite,
        ):
            (segment,) = tmp_path.rglob("*.segment")
            harm(segment)
            assert corpus.query("the cat w7")["hits"] == expected
        assert "damaged and will be rebuilt" in server.log()
        server.kill()
        rot(*tmp_path.rglob("*.segment"))
        server.start()
        assert corpus.query("the cat w7")["hits"] == expected


def test_rewrites_and_deletes_give_their_disk_space_back(tmp_path):
    with Server(tmp_path) as server:
        corpus = Api(server.url).create("c")
        empty = disk_use(tmp_path)
        corpus.add(*documents(0, 6000))
        wait_until(lambda: (tmp_path / "store.sqlite").stat().st_size > 2 << 20)  # once checkpointed
        fresh = disk_use(tmp_path)
        for seed in range(10):
            corpus.add(*documents(seed, 6000))
        wait_until(lambda: disk_use(tmp_path) < 1.2 * fresh)
        server.kill()
        server.start()  # The master now has the segments open too.
        corpus.api.session.close()
        corpus.post("delete", all=True)
        wait_until(lambda: disk_use(tmp_path) < empty + fresh / 20)
        corpus.api.ok("DELETE", corpus.path)
        wait_until(lambda: not any((tmp_path / "index").iterdir()))
        wait_until(
            lambda: (
                not any(
                    "segment" in each.path for process in server.processes() for each in process.memory_maps()
                )
            )
        )


def modes(folder):
    return {stat.S_IMODE(path.stat().st_mode) for path in folder.rglob("*")}


@pytest.mark.parametrize(("folder_mode", "expected"), [(0o755, {0o600, 0o700}), (0o775, {0o660, 0o770})])
def test_other_users_can_read_nothing_in_the_data_folder(tmp_path, folder_mode, expected):
    tmp_path.chmod(folder_mode)
    with Server(tmp_path, workers=1, no_auth=False) as server:
        api = Api(server.url)
        api.session.headers["Authorization"] = f"Bearer {(tmp_path / 'api-key').read_text().strip()}"
        api.create("c").add(*documents(1))
        assert any(tmp_path.rglob("*.segment"))
        assert modes(tmp_path) == expected
        server.kill()
        for path in tmp_path.rglob("*"):  # as the first release left them
            path.chmod(0o755 if path.is_dir() else 0o644)
        server.start()
        assert modes(tmp_path) == expected
