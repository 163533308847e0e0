"""Runs the app under gunicorn."""

import os
import socket
import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, cast

from gunicorn.app.base import BaseApplication

from bm25_service.api.access import Access, is_loopback
from bm25_service.api.context import EXTENSION, Services
from bm25_service.config import Config
from bm25_service.errors import StartupError
from bm25_service.jit.compiling import on_first_compilation
from bm25_service.keys import local_address, record_address
from bm25_service.process import log_as_json, tune_garbage_collector
from bm25_service.server.bridge import Bridge
from bm25_service.server.demo import add_demo
from bm25_service.server.early_answers import answering_meanwhile
from bm25_service.server.greeting import greeting
from bm25_service.server.startup import start_app
from bm25_service.server.worker import Master, Worker

# A query lets go of the GIL some dozens of times, and each time a busy thread may keep it for this long.
# Python's default of 5 ms would add up to a tenth of a second or more; 0.1 ms keeps the sum to a few ms.
_SWITCH_SECONDS = 0.0001


@dataclass(frozen=True)
class Server:
    config: Config
    host: str
    port: int

    def run(self, workers: int | None, demo: bool) -> None:
        listener = self._listen()
        access = Access.from_environment(self.config, demo and is_loopback(self.host))
        with answering_meanwhile(listener), on_first_compilation(_announce_compiling):
            app = start_app(self.config, access, self.port)
            services: Services = app.extensions[EXTENSION]
            if demo:
                add_demo(services.catalog)

        def start_worker(worker: Worker) -> None:
            worker.max_unread_seconds = self.config.limits.max_unread_seconds
            services.supervisor.ensure_started()
            if worker.is_first:
                url = f"http://{local_address(self.host, self.port)}"
                print(greeting(url, self.config.data_dir, access, demo), flush=True)

        options = {
            "bind": self._address,
            "workers": workers or self.config.default_workers,
            "worker_class": Worker,
            "asgi_lifespan": "off",
            "asgi_disconnect_grace_period": 0,  # a request is cancelled as soon as its caller has gone
            "preload_app": True,
            "reuse_port": True,  # without it, clients that keep their connections pile up on one worker
            "control_socket_disable": True,
            "worker_tmp_dir": str(self.config.data_dir),  # the root may be read-only
            "keepalive": 75,  # seconds; it outlasts the 60 for which proxies commonly keep a connection
            "limit_request_line": 8190,  # room for the longest id, percent-encoded
            "loglevel": "warning",
            "on_starting": lambda _: log_as_json("gunicorn.error"),
            "post_fork": lambda _, worker: worker.is_first and worker.take_over(listener),
            "post_worker_init": start_worker,
            "on_exit": lambda _: services.metrics.requests.remove_files(),
        }
        services.metrics.requests.remove_files()  # a run that was killed leaves its files behind
        services.catalog.database.share_among(cast(int, options["workers"]))
        sys.setswitchinterval(_SWITCH_SECONDS)
        tune_garbage_collector()
        os.register_at_fork(after_in_parent=listener.close)  # the first worker alone keeps it
        with self._record_address(access):
            Master(_Gunicorn(Bridge(app), options), services.catalog.views).run()

    @property
    def _address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def _record_address(self, access: Access) -> AbstractContextManager[object]:
        """Lets callers on this machine find the key that the service made, for as long as it serves."""
        if access.key_file:
            try:
                return record_address(self.config.data_dir, self.host, self.port)
            except OSError as error:  # a full disk must not stop reads
                print(
                    f"Cannot record the address, so commands need BM25_API_KEY: {error.strerror}.", flush=True
                )
        return nullcontext()

    def _listen(self) -> socket.socket:
        """Fails if the port is taken, which only a socket without SO_REUSEPORT is sure to notice."""
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            socket.create_server((self.host, self.port), family=family).close()
            return _shared_listener(self.host, self.port, family)
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise StartupError(
                f"Cannot listen on {self._address}: {reason}. See --host and --port."
            ) from error


def _announce_compiling() -> None:
    print("Compiling the search kernels, which can take a minute. Later starts reuse them.", flush=True)


def _shared_listener(host: str, port: int, family: int) -> socket.socket:
    """A listener with the options that gunicorn gives those of the workers."""
    listener = socket.socket(family)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, True)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    listener.bind((host, port))
    listener.listen(socket.SOMAXCONN)
    return listener


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Bridge, options: dict[str, Any]) -> None:
        self._app = app
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Bridge:
        return self._app
