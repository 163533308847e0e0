"""The Flask app in this process, with keys but without a server or a background indexer."""

from dataclasses import replace
from types import SimpleNamespace

from bm25_service.api.access import Access
from bm25_service.api.app import build_app
from bm25_service.api.context import Services
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.writing.writer import Writer
from tests.support.engine import catalog_in

KEY = "the-full-key-which-is-long-enough-to-sign"


class App:
    def __init__(self, folder, full_keys=(KEY,), read_keys=(), **performance):
        self.catalog = Catalog(replace(catalog_in(folder, **performance).config, log_requests=False))
        metrics = SimpleNamespace(requests=SimpleNamespace(add=lambda *_: None))
        supervisor = SimpleNamespace(ensure_started=lambda: None)
        services = Services(
            self.catalog, Writer(self.catalog), supervisor, Access(full_keys, read_keys), metrics
        )
        self._client = build_app(services).test_client()

    def call(self, method, path, body=None, credential=KEY):
        return self._client.open(
            path, method=method, json=body, headers={"Authorization": f"Bearer {credential}"}
        )

    def token(self, key=KEY, **grant):
        defaults = {"corpora": ["*"], "access": "read", "expires_in": 3600}
        response = self.call("POST", "/v1/tokens", defaults | grant, key)
        assert response.status_code == 200, response.text
        return response.json["token"]
