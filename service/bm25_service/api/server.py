"""Runs the app under gunicorn."""

import gc
import math
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from bm25_service.api.bridge import Bridge
from bm25_service.api.context import EXTENSION, Services
from bm25_service.errors import StartupError

_MOST_WORKERS = 8  # unless more are asked for


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Bridge, options: dict[str, Any]) -> None:
        self._app, self._options = app, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Bridge:
        return self._app


def run(app: Flask, host: str, port: int, workers: int | None, on_ready: Callable[[], None]) -> None:
    services: Services = app.extensions[EXTENSION]

    def start_worker(worker: Any) -> None:
        services.supervisor.ensure_started()
        if worker.age == 1:
            on_ready()

    options = {
        "bind": address(host, port),
        "workers": workers or min(_usable_cpus(), _MOST_WORKERS),
        "worker_class": "asgi",
        "asgi_lifespan": "off",
        "preload_app": True,
        "reuse_port": True,  # or clients that keep their connections pile up on one worker
        "control_socket_disable": True,
        "keepalive": 75,
        "limit_request_line": 8190,  # room for the longest id, percent-encoded
        "loglevel": "warning",
        "post_worker_init": start_worker,
    }
    services.catalog.database.close()
    gc.freeze()  # the collector would otherwise write to the pages that workers share
    _Gunicorn(Bridge(app, services.catalog.config.limits.max_body_bytes), options).run()


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def check_port(host: str, port: int) -> None:
    """Workers bind with SO_REUSEPORT, which would let them share the port with another service in silence."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        reason = error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
        raise StartupError(
            f"Cannot listen on {address(host, port)}: {reason}. See --host and --port."
        ) from error


def _usable_cpus() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no cgroup, or "max"
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        count = min(count, math.ceil(quota / period))
    return count
