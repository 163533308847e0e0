"""kill -9 at random moments. BM25_TEST_KILL_ROUNDS sets how many."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import psutil
import requests

from tests.support import load
from tests.support.api import Api
from tests.support.server import Server, wait_until

SMALL = {"tail_bytes": 8000, "seal_bytes": 16_000, "step_rows": 10, "lease_seconds": 1}


def test_no_acknowledged_write_is_lost_and_none_is_half_applied(tmp_path):
    random = Random(1)
    with Server(tmp_path, **SMALL) as server:
        corpus = Api(server.url, checked=False).create("c")
        writers = [load.Writer(name, [server.url]) for name in "abc"]
        mass_writers = [load.MassWriter(name, server.url) for name in ("m", "n")]
        for round in range(int(os.getenv("BM25_TEST_KILL_ROUNDS", "6"))):
            wait_until(lambda: server.indexers() and len(server.workers()) == 2)
            with load.running(writers + mass_writers):
                before = sum(writer.acknowledged for writer in writers)
                wait_until(lambda: sum(writer.acknowledged for writer in writers) > before + 5, 60)  # noqa: B023
                time.sleep(random.uniform(0, 0.3))
                if round % 3 == 2:
                    server.kill()
                    server.start()
                else:
                    random.choice((server.workers, server.indexers)[round % 3]()).kill()
                    time.sleep(0.1)
            corpus.api.session.close()
            load.assert_nothing_lost(corpus, writers)
            for writer in mass_writers:
                assert writer.check(requests) is not None
                assert writer.faults == []
        print(sum(writer.acknowledged for writer in writers), "writes were acknowledged")
        print(
            sum(writer.acknowledged for writer in mass_writers), "changes of whole corpora were acknowledged"
        )


def test_sigterm_finishes_requests_in_flight_and_does_not_wait_for_idle_clients(tmp_path):
    with Server(tmp_path) as server, ThreadPoolExecutor() as threads:
        Api(server.url).create("c")  # its connection stays open
        (indexer,) = wait_until(server.indexers)

        def slow_body():
            yield b'{"documents": ['
            server.process.send_signal(signal.SIGTERM)
            time.sleep(1.5)
            yield b'"' + b"fox " * 200_000 + b'"]}'

        answer = threads.submit(requests.post, f"{server.url}/v1/corpora/c/documents", slow_body())
        assert answer.result().json()["added"] == 1
        assert server.process.wait(15) == 0
        with suppress(psutil.NoSuchProcess):
            wait_until(lambda: indexer.status() == psutil.STATUS_ZOMBIE)
    with Server(tmp_path) as server:
        assert len(Api(server.url).ok("POST", "/v1/corpora/c/query", {"query": "fox"})["hits"]) == 1
