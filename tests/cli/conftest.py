import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from bm25_service.cli import main
from bm25_service.cli.readers import ROW_FORMATS, ReadOptions, find_sources, read_prose, read_rows
from tests.support.server import clean_environment

COMMAND = [sys.executable, "-m", "bm25_service.cli"]


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    def write(path, content):
        file = tmp_path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cli(server):
    """Run the real command, and hold it to its exit status and to never showing a traceback."""

    def run(*arguments, status=0, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        environment = clean_environment(url=server.url)
        done = subprocess.run(
            [*COMMAND, *arguments], env=environment, encoding="utf-8", timeout=120, **streams
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in (done.stderr or "")
        return done

    return run


@pytest.fixture
def ingest(server, name):
    """Run `ingest` in this process, which is far quicker than `cli`."""

    def run(*arguments, status=0, corpus=name):
        unset = dict.fromkeys(variable for variable in os.environ if variable.startswith("BM25_"))
        command = ["ingest", corpus, *arguments, "--url", server.url]
        done = CliRunner().invoke(main, command, env=unset, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run


def documents_in(*paths, format=None, include=(), exclude=(), **read_options):
    sources = find_sources(paths, format, include=include, exclude=exclude)
    return [
        record.document
        for source in sources
        for record in (read_rows if source.format in ROW_FORMATS else read_prose)(
            source, ReadOptions(**read_options)
        )
    ]
