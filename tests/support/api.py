"""Plain HTTP calls. Every answer is checked against the OpenAPI document on its way."""

import json
import re
from functools import cache
from pathlib import Path

import requests
import yaml
from jsonschema_rs import Draft202012Validator

from bm25_service.config import Limits

ROOT = Path(__file__).parents[2]

# The service ends any request by its own limits, of which that of `tune` is the longest.
_PATIENCE = Limits().max_tuning_seconds + 30


@cache
def specification():
    return yaml.load((ROOT / "openapi.yaml").read_text(encoding="utf-8"), yaml.CSafeLoader)


def check_against_specification(response):
    spec, method = specification(), response.request.method.lower()
    path = response.request.path_url.partition("?")[0]
    for template, operations in spec["paths"].items():
        if method in operations and re.fullmatch(template.format(name="[^/]+", id=".+"), path):
            documented = operations[method]["responses"][str(response.status_code)]
            if "$ref" in documented:
                documented = spec["components"]["responses"][str(response.status_code)]
            if "content" in documented and path != "/metrics":
                schema = documented["content"][response.headers["Content-Type"]]["schema"]
                _validator(json.dumps(schema)).validate(response.json())


@cache
def _validator(schema):
    return Draft202012Validator({**json.loads(schema), "components": specification()["components"]})


class Api:
    def __init__(self, url, checked=True):
        self.url = url
        self.session = requests.Session()
        self.session.trust_env = False  # looking for a proxy takes longer than most calls
        self._checked = checked

    def call(self, method, path, body=None, **options):
        response = self.session.request(method, self.url + path, json=body, timeout=_PATIENCE, **options)
        if self._checked:
            check_against_specification(response)
        return response

    def ok(self, method, path, body=None, **options):
        response = self.call(method, path, body, **options)
        assert response.ok, response.text
        return response.json() if response.content else None

    def create(self, name, **settings):
        self.ok("POST", "/v1/corpora", {"name": name, **settings})
        return Corpus(self, name)

    def score(self, query, documents, **options):
        return self.ok("POST", "/v1/score", {"query": query, "documents": documents, **options})


class Corpus:
    def __init__(self, api, name):
        self.api = api
        self.name = name
        self.path = f"/v1/corpora/{name}"

    def call(self, endpoint, body=None, **options):
        return self.api.call("POST", f"{self.path}/{endpoint}", body, **options)

    def post(self, endpoint, **body):
        return self.api.ok("POST", f"{self.path}/{endpoint}", body)

    def info(self):
        """Without `index_bytes`, which changes whenever the indexer writes a file."""
        described = self.api.ok("GET", self.path)
        described.pop("index_bytes", None)
        return described

    def change(self, **settings):
        return self.api.ok("PATCH", self.path, settings)

    def add(self, *documents, **options):
        return self.post("documents", documents=documents, **options)

    def put(self, **texts):
        return self.add(*({"id": id, "text": text} for id, text in texts.items()))

    def query(self, query, **options):
        return self.post("query", query=query, **options)

    def find(self, query, **options):
        return ids(self.query(query, **options)["hits"])


def ids(documents):
    return [document["id"] for document in documents]


def flaws(response):
    """The pointers and details of a 422."""
    assert response.status_code == 422, response.text
    return {flaw["pointer"]: flaw["detail"] for flaw in response.json()["errors"]}
