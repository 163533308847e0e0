import re

import pytest
from openapi_spec_validator import validate

from bm25_service.api.routes import routed_app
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
        if "requestBody" in each[method] and path != "/v1/tokens"  # which needs a key: see test_access.py
    ],
)
def test_its_examples_work(api, corpus, path, method):
    example = specification()["paths"][path][method]["requestBody"]["content"]["application/json"]["example"]
    if "with" in example:
        example = {"with": api.create(f"{corpus.name}-next").name}
    assert api.ok(method.upper(), path.format(name=corpus.name), example)


def schemas_that_generators_read(schema):
    """They pass over `if`, `then`, `else`, `not` and `propertyNames`, which only restrict what is valid."""
    if isinstance(schema, dict):
        yield schema
        inner = [
            *schema.get("properties", {}).values(),
            schema.get("items"),
            schema.get("additionalProperties"),
        ]
        for each in (*inner, *schema.get("oneOf", []), *schema.get("anyOf", [])):
            yield from schemas_that_generators_read(each)


@pytest.mark.parametrize("name", specification()["components"]["schemas"])
def test_it_has_nothing_that_client_generators_drop_or_trip_over(name):
    for schema in schemas_that_generators_read(specification()["components"]["schemas"][name]):
        assert not schema.keys() & {"patternProperties", "unevaluatedProperties", "prefixItems", "allOf"}
        if "propertyNames" in schema or (schema.get("type") == "object" and "properties" not in schema):
            assert schema.get("additionalProperties", False) is not False, "its free keys would be dropped"
        for alternative in (*schema.get("oneOf", []), *schema.get("anyOf", [])):
            assert alternative.keys() & {"type", "$ref"}, "an alternative without a type does not compile"
        assert schema.get("format") not in ("date", "date-time"), "the string would be parsed and rewritten"
        values = [str(value) for value in schema.get("enum", []) if value is not None]
        constants = schema.get("x-enum-varnames") or [re.sub(r"\W", "", value).upper() for value in values]
        assert len(set(constants)) == len(values), "two values would get one name"
