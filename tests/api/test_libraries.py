"""What the API assumes of Flask, Werkzeug and marshmallow. Run these first when raising a version bound."""

import pytest
from flask import Request, current_app, request
from marshmallow import ValidationError

from bm25_service.api.lean_flask import FinalResponse, LeanFlask, current_flask, current_request
from bm25_service.api.schemas.base import Boolean, Integer, Number, Schema

FLASK_MOVED = "Flask or Werkzeug has changed: adapt api/lean_flask.py"
MARSHMALLOW_MOVED = "marshmallow has changed: adapt api/schemas/base.py"


@pytest.fixture
def app():
    app = LeanFlask()
    app.add_url_rule("/<any_text:id>", "echo", lambda id: FinalResponse(id, headers={"Location": "/é"}))
    return app


def test_the_proxies_give_up_their_objects(app):
    with app.test_request_context("/a"):
        assert hasattr(current_app, "_get_current_object"), FLASK_MOVED
        assert hasattr(request, "_get_current_object"), FLASK_MOVED
        assert current_flask() is app, FLASK_MOVED
        assert type(current_request()) is Request, FLASK_MOVED


def test_flask_takes_the_remembered_route(app):
    response = app.test_client().get("/a/b")
    assert response.text == "a/b", FLASK_MOVED
    assert "found" in vars(app.route_of("/a/b", "GET")), FLASK_MOVED


def test_werkzeug_leaves_final_headers_alone(app):
    assert app.test_client().get("/a").headers["Location"] == "/é", FLASK_MOVED


@pytest.mark.parametrize(
    ("field", "good", "bad"), [(Number(), 1.2, "1.2"), (Integer(), 1, 1.9), (Boolean(), True, "yes")]
)
def test_marshmallow_asks_the_strict_fields(field, good, bad):
    assert field.deserialize(good) == good, MARSHMALLOW_MOVED
    try:
        field.deserialize(bad)
    except ValidationError:
        return
    pytest.fail(MARSHMALLOW_MOVED)


def test_a_schema_lists_its_fields():
    schema = Schema.from_dict({"k1": Number()})()
    assert list(getattr(schema, "declared_fields", ())) == ["k1"], MARSHMALLOW_MOVED
