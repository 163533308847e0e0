import subprocess
import sys

import pytest

from bm25_service.cli.readers import ReadOptions, find_sources, read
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


def documents_in(*paths, format=None, **read_options):
    sources = find_sources(paths, format)
    return [
        record.document
        for source in sources
        for record in read(source, ReadOptions(**read_options), lambda _: None)
    ]
