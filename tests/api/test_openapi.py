import json
import re

import pytest
from openapi_spec_validator import validate

from bm25_service.api.routes import routed_app
from tests.support.api import ROOT, specification

NOTHING_FOUND = re.compile(r'"(hits|records|documents)":\[]|"(deleted|updated)":0}')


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


def test_it_is_also_served_as_json(api):
    assert api.ok("GET", "/openapi.json") == specification()


def test_its_examples_work_in_order_and_find_something(api, name):
    def renamed(text):
        return text.replace("help", name)

    for path, operations in specification()["paths"].items():
        if path == "/v1/tokens":  # it needs a key: see tests/playground/test_reference.py
            continue
        for method, operation in operations.items():
            values = {each["name"]: each.get("example") for each in operation["parameters"]}
            url = renamed(path.format(**values))
            bodies = operation.get("requestBody", {"content": {"": {"example": ""}}})["content"]
            for media_type, body in bodies.items():
                example = body["example"]
                if "with" in example:  # its description asks for this corpus
                    api.create(renamed(example["with"]))
                data = renamed(json.dumps(example) if media_type == "application/json" else example)
                response = api.call(method.upper(), url, data=data, headers={"Content-Type": media_type})
                assert response.ok, (path, response.text)
                assert not NOTHING_FOUND.search(response.text), path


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
        assert "default" not in schema, "openapi-typescript would make the key required"
        assert schema.get("format") not in ("date", "date-time"), "the string would be parsed and rewritten"
        values = [str(value) for value in schema.get("enum", []) if value is not None]
        constants = schema.get("x-enum-varnames") or [re.sub(r"\W", "", value).upper() for value in values]
        assert len(set(constants)) == len(values), "two values would get one name"
