"""A real nginx on loopback."""

import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.postgres import program
from tests.support.server import free_port, wait_until

_BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def nginx(directives):
    """The URL of an nginx that applies `directives` to every path."""
    executable, port = program("nginx"), free_port()
    with tempfile.TemporaryDirectory() as folder:
        buffers = "".join(f"{kind}_temp_path {kind};" for kind in _BUFFERS)
        Path(folder, "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
            f"http {{ access_log off; {buffers}"
            f"server {{ listen 127.0.0.1:{port}; location / {{ {directives} }} }} }}"
        )
        with subprocess.Popen([executable, "-p", folder, "-c", "nginx.conf"]) as process:
            try:
                wait_until(lambda: _listens(port))
                yield f"http://127.0.0.1:{port}"
            finally:
                process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
