"""The service as users run it: `bm25-service serve`, in a process group of its own."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import requests

from bm25_service.api.request_counts import shared_folder


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def files_under(folder, pattern):
    """Like `rglob`, which fails if the service removes a folder meanwhile."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return [path for path in paths if path.match(pattern)]


def clean_environment(**settings):
    """The developer's own BM25_* variables must not reach the service."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("BM25_")}
    return inherited | {
        f"BM25_{key.upper()}": str(value) for key, value in settings.items() if value is not None
    }


def command(*arguments, **variables):
    return subprocess.run(
        [sys.executable, "-m", "bm25_service.cli", *arguments],
        env=clean_environment() | variables,
        capture_output=True,
        text=True,
    )


class Server:
    """It needs no key unless it is given one. With `no_auth=False` it makes its own, as it does for users."""

    def __init__(self, data_dir, *options, workers=2, descriptors=None, **settings):
        settings.setdefault("no_auth", "--demo" not in options)
        self.data_dir = Path(data_dir)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [sys.executable, "-m", "bm25_service.cli", "serve", *options]
        self.environment = clean_environment(data_dir=data_dir, port=self.port, workers=workers, **settings)
        self._workers = workers
        if descriptors:
            self.command = ["sh", "-c", f'ulimit -n {descriptors} && exec "$@"', "sh", *self.command]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        assert "SIGSEGV" not in self.log()
        assert '"status":500' not in self.log()

    def under_plain_gunicorn(self):
        options = [f"--workers={self._workers}", f"--bind=127.0.0.1:{self.port}", "--no-control-socket"]
        self.command = [sys.executable, "-m", "gunicorn", *options, "bm25_service:create_app()"]
        return self

    def made_key(self):
        return (self.data_dir / "api-key").read_text().strip()

    def start(self, terminal=None):
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115 (read after the process has ended)
        self.process = subprocess.Popen(
            self.command,
            env=self.environment,
            stdout=terminal or self._log,
            stderr=self._log,
            start_new_session=True,
        )
        wait_until(self._is_ready, seconds=300)
        return self

    def kill(self):
        """Like a power cut, for every process of the service."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        wait_until(lambda: not self._answers())
        for port in (self.port, None):  # a killed service cannot tidy up; under `create_app` it has no port
            shutil.rmtree(shared_folder(self.data_dir, port), ignore_errors=True)

    def refusal(self):
        """What a service that cannot start says."""
        ended = subprocess.run(
            self.command, env=self.environment, capture_output=True, text=True, timeout=300
        )
        assert ended.returncode != 0
        assert "Traceback" not in ended.stderr
        return ended.stderr

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def processes(self):
        master = psutil.Process(self.process.pid)
        return [master, *master.children(recursive=True)]

    def workers(self):
        return psutil.Process(self.process.pid).children()

    def indexers(self):
        return [
            child
            for worker in self.workers()
            for child in worker.children()
            if child.status() != psutil.STATUS_ZOMBIE
        ]

    def _is_ready(self):
        assert self.process.poll() is None, self.log()
        time.sleep(0.1)  # a start takes seconds, and each look takes CPU time from it
        listening = (worker for worker in self.workers() if worker.net_connections())
        return self._answers() and len(list(listening)) >= self._workers

    def _answers(self):
        with suppress(requests.ConnectionError, requests.Timeout):  # plain gunicorn listens before it loads
            return requests.get(f"{self.url}/readyz", timeout=10).ok
        return False
