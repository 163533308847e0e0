"""A real nginx on loopback."""

import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.postgres import program
from tests.support.server import free_port, wait_until

_BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def nginx(directives):
    """The URL of an nginx that applies `directives` to every path."""
    return nginx_with(f"server {{ listen 8080; location / {{ {directives} }} }}")


@contextmanager
def nginx_with(configuration):
    """The URL of an nginx with this content in its `http` block. A free port takes the place of 8080."""
    executable, port = program("nginx"), free_port()
    with tempfile.TemporaryDirectory() as folder:
        buffers = "".join(f"{kind}_temp_path {kind};" for kind in _BUFFERS)
        servers = configuration.replace("listen 8080", f"listen 127.0.0.1:{port}")
        Path(folder, "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
            f"http {{ access_log off; {buffers} {servers} }}"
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
