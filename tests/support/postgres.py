"""A real PostgreSQL, and PgBouncer before it, in a temporary folder."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import psycopg

from tests.support.needs import need
from tests.support.server import free_port, wait_until

PASSWORD = "open-sesame"
_AS_USER = {"user": "nobody"} if os.geteuid() == 0 else {}  # both refuse to run as root


def program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    return need(shutil.which(name, path=os.pathsep.join(folders)), name)


class Postgres:
    def __enter__(self):
        initdb = program("initdb")
        self.folder, self.port = Path(tempfile.mkdtemp()), free_port()
        if _AS_USER:
            shutil.chown(self.folder, **_AS_USER)
        (self.folder / "password").write_text(PASSWORD)
        self._run(
            initdb, "-D", "data", "-U", "bm25", "--pwfile", "password", "-A", "scram-sha-256", "--no-sync"
        )
        self.start()
        return self

    def __exit__(self, *_):
        with suppress(subprocess.CalledProcessError):
            self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run(program("pg_ctl"), "start", "-D", "data", "-l", "log", "-o", options)

    def stop(self):
        """Like a crash: the next start must recover."""
        self._run(program("pg_ctl"), "stop", "-D", "data", "-m", "immediate")

    def restart_as_standby(self):
        self._run(program("pg_ctl"), "stop", "-D", "data", "-m", "fast")
        self._run("touch", "data/standby.signal")
        self.start()

    def url(self, database, port=None):
        return f"postgresql://bm25:{PASSWORD}@127.0.0.1:{port or self.port}/{database}"

    def new_database(self):
        name = f"d{uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    @contextmanager
    def behind_pgbouncer(self):
        """The URL of a new database, in transaction mode with fewer connections than the service opens."""
        port, name = free_port(), self.new_database().rpartition("/")[2]
        (self.folder / "users").write_text(f'"bm25" "{PASSWORD}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port}\n"
            f"[pgbouncer]\nlisten_addr=127.0.0.1\nlisten_port={port}\nunix_socket_dir=\n"
            "auth_type=scram-sha-256\nauth_file=users\npool_mode=transaction\ndefault_pool_size=2\n"
        )
        with subprocess.Popen(
            [program("pgbouncer"), "--quiet", "pgbouncer.ini"], cwd=self.folder, **_AS_USER
        ) as process:
            try:
                wait_until(lambda: _accepts(self.url(name, port)))
                yield self.url(name, port)
            finally:
                process.kill()

    def _run(self, *command):
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **_AS_USER)


def _accepts(url):
    with suppress(psycopg.OperationalError), psycopg.connect(url):
        return True
