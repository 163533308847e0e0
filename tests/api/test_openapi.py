import re
import shutil
import subprocess

import pytest
from openapi_spec_validator import validate

from bm25_service.api.app import routed_app
from tests.support.api import ROOT, specification
from tests.support.needs import need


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


def test_the_reference_page_renders_from_the_service_alone(server, tmp_path):
    chromium = need(shutil.which("chromium"), "Chromium")
    flags = "headless no-sandbox disable-gpu disable-background-networking disable-component-update dump-dom"
    command = [
        chromium,
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path}",
        "--virtual-time-budget=10000",
    ]
    page = subprocess.run(
        [*command, f"{server.url}/docs"], capture_output=True, text=True, timeout=120
    ).stdout
    assert "Rank a corpus's documents" in page
    assert not re.search(r'<(script|link|img)[^>]+(src|href)="(https?:)?//', page)
