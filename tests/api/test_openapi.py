import re

import pytest
from openapi_spec_validator import validate

from bm25_service.api.app import routed_app
from tests.support.api import ROOT, specification


def test_the_committed_document_is_the_one_that_is_served(api):
    served = api.call("GET", "/openapi.yaml").content
    assert served == (ROOT / "openapi.yaml").read_bytes(), "openapi.yaml is stale: run `make openapi`"


def test_it_is_valid_and_has_every_route():
    validate(specification())
    routes = {
        (re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule), method.lower())
        for rule in routed_app().url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if not rule.endpoint.startswith("reference.")
    }
    assert routes == {
        (path, method) for path, operations in specification()["paths"].items() for method in operations
    }


@pytest.mark.parametrize(
    ("path", "method"),
    [
        (path, method)
        for path, each in specification()["paths"].items()
        for method in each
        if "requestBody" in each[method]
    ],
)
def test_its_examples_work(api, corpus, path, method):
    example = specification()["paths"][path][method]["requestBody"]["content"]["application/json"]["example"]
    assert api.ok(method.upper(), path.format(name=corpus.name), example)
