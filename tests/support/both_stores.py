"""The `server` fixture of the folders whose tests run on SQLite and on PostgreSQL."""

import pytest

from tests.support.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory, new_database):
    with Server(tmp_path_factory.mktemp("data"), database_url=new_database()) as running:
        yield running
