import os
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, settings

from bm25_service.client import Client
from bm25_service.process import relax_garbage_collector, tune_garbage_collector
from bm25_service.server.kernels import compile_kernels
from tests.support.api import Api
from tests.support.needs import need
from tests.support.postgres import Postgres
from tests.support.server import Server

settings.register_profile(
    "fresh", derandomize=False, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("seeded", settings.get_profile("fresh"), derandomize=True)
settings.load_profile("seeded")

_SLOWEST_FILES = (
    "test_schemathesis.py",
    "test_quality.py",
    "test_histories.py",
    "test_pruning.py",
    "test_disk.py",
    "test_reference.py",
    "test_replicas.py",
    "test_crashes.py",
    "test_access.py",
    "test_deletion.py",
)

relax_garbage_collector()


def pytest_collection_finish():
    """Otherwise the collector would search all the imported frameworks again and again."""
    tune_garbage_collector()


def pytest_collection_modifyitems(items):
    """The slowest files go first, or one of them would end the run alone while the other cores idle."""
    first = [item for item in items if item.path.name in _SLOWEST_FILES]
    items[:] = first + [item for item in items if item.path.name not in _SLOWEST_FILES]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real gunicorn with two workers, shared by the tests that only need a corpus of their own."""
    with Server(tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.fixture
def api(server):
    return Api(server.url)


@pytest.fixture
def client(server):
    with Client(server.url) as client:
        yield client


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request):
    """Runs a test on both stores. It gives the URL of an empty database, or None for SQLite."""
    return request.getfixturevalue("postgres").new_database if request.param == "postgresql" else lambda: None


@pytest.fixture
def name():
    return f"c{uuid4().hex}"


@pytest.fixture
def corpus(api, name):
    return api.create(name)


@pytest.fixture(scope="session")
def collections():
    """The folder of public judged collections."""
    return Path(need(os.getenv("BM25_TEST_DATA"), "the collections that BM25_TEST_DATA points to"))


@pytest.fixture(scope="session", autouse=True)
def _kernels():
    """Or compiling them would count against the time limit of the first query in this process."""
    compile_kernels()
