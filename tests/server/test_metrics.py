import logging
import os
import shutil
import signal
import subprocess

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from bm25_service.api.request_counts import RequestCounts, shared_folder
from tests.support.needs import need
from tests.support.server import Server, wait_until


def score(server, times):
    for _ in range(times):  # each on a new connection, so that all workers get some
        assert requests.post(f"{server.url}/v1/score", json={"query": "a", "documents": ["a"]}).ok


def counted(server):
    """How many calls of `score` the metrics show. The counter and the histogram must agree."""
    response = requests.get(f"{server.url}/metrics")
    assert response.ok
    values = {
        (sample.name, sample.labels.get("le")): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
        if sample.labels.get("endpoint") == "score"
    }
    total = values.get(("bm25_requests_total", None), 0)
    assert values.get(("bm25_request_seconds_count", None), 0) == total
    assert values.get(("bm25_request_seconds_bucket", "+Inf"), 0) == total
    return total


def remove_files(folder):
    for file in folder.iterdir():
        file.unlink()


def cut_files(folder):
    for file in folder.iterdir():
        os.truncate(file, 7)


def add_strangers(folder):
    (folder / "noise").write_bytes(b"\xff" * 1000)
    (folder / "folder").mkdir()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.mark.parametrize("mishap", [cut_files, remove_files, add_strangers, shutil.rmtree])
def test_no_count_is_lost_with_the_shared_files(server, mishap):
    score(server, 30)
    before = counted(server)
    mishap(shared_folder(server.data_dir, server.port))
    score(server, 30)
    assert {counted(server) for _ in range(10)} == {before + 30}


def test_a_new_worker_answers_and_counts_without_the_folder(tmp_path):
    with Server(tmp_path, workers=1) as server:
        (worker,) = server.workers()
        worker.send_signal(signal.SIGKILL)
        shutil.rmtree(shared_folder(server.data_dir, server.port))
        wait_until(lambda: any(each != worker and each.net_connections() for each in server.workers()))
        score(server, 3)
        assert counted(server) == 3


def test_a_second_service_on_the_data_folder_counts_apart(server):
    before = counted(server)
    with Server(server.data_dir, workers=1) as second:
        score(second, 3)
        score(server, 5)
        assert (counted(second), counted(server)) == (3, before + 5)
        second.process.terminate()
        second.process.wait()
        assert not shared_folder(second.data_dir, second.port).exists()
    assert counted(server) == before + 5


def totals(counts):
    return [(series.endpoint, sum(series.buckets)) for series in counts.of_all_workers()]


def test_counting_goes_on_in_a_full_file_system_and_is_shared_once_there_is_room(tmp_path):
    mounted = subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", tmp_path], capture_output=True
    )
    need(mounted.returncode == 0, "the right to mount a tmpfs")
    try:
        worker, other_worker = RequestCounts(tmp_path / "counts"), RequestCounts(tmp_path / "counts")
        with pytest.raises(OSError, match="No space"):
            (tmp_path / "ballast").write_bytes(bytes(1 << 20))
        worker.add("query", 200, 0.1)
        assert (totals(worker), totals(other_worker)) == ([("query", 1)], [])
        (tmp_path / "ballast").unlink()
        worker.add("query", 200, 0.1)
        assert totals(other_worker) == [("query", 2)]
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_folder_that_cannot_be_made_is_logged_once(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("bm25_service"), "propagate", True)  # an app turns that off
    (tmp_path / "counts").touch()
    counts = RequestCounts(tmp_path / "counts")
    for _ in range(3):
        counts.add("query", 200, 0.1)
    assert totals(counts) == [("query", 3)]
    assert len(caplog.records) == 1
