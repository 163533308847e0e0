"""Request and response bodies. msgspec keeps key order and big integers; it refuses NaN and surrogates."""

import codecs
import gzip
import io
import zlib
from itertools import filterfalse, islice
from typing import Any

import msgspec
from flask import Request, Response
from werkzeug.exceptions import UnsupportedMediaType
from werkzeug.wsgi import get_content_length

from bm25_service.api.lean_flask import FinalResponse
from bm25_service.arrays.json_text import count_values
from bm25_service.config import Limits
from bm25_service.errors import MalformedBodyError, TooLargeError, invalid
from bm25_service.jit import byte_array

JSON_LINES = "application/x-ndjson"
_SEVERAL_VALUES = f" JSON Lines needs Content-Type: {JSON_LINES}, and a line feed after each value."
_JSON_LINES_TYPES = {
    JSON_LINES,
    *(f"application/{name}" for name in ("ndjson", "jsonl", "x-jsonl", "jsonlines", "x-jsonlines")),
}


def json_response(body: object, status: int = 200, content_type: str = "application/json") -> Response:
    return FinalResponse(msgspec.json.encode(body), status, content_type=content_type)


def read_json(request: Request, limits: Limits) -> Any:
    """The body is JSON whatever its Content-Type says, so that a plain `curl -d` works."""
    return _parse(_read(request, limits), "The body", limits)


def is_json_lines(request: Request) -> bool:
    return request.mimetype in _JSON_LINES_TYPES


def read_json_lines(request: Request, limits: Limits) -> list[Any]:
    data = _read(request, limits)
    filled_lines = filterfalse(bytes.isspace, io.BytesIO(data))
    try:  # One more than the limit is enough for the schema to refuse them.
        return list(map(msgspec.json.decode, islice(filled_lines, limits.max_documents + 1)))
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
        for number, line in enumerate(io.BytesIO(data), 1):  # to say which line is at fault
            if not line.isspace():
                _parse(line, f"Line {number}", limits)
        raise


def read_json_parameter(request: Request, name: str, limits: Limits) -> Any:
    return _parse(request.args[name].encode(), f"The parameter `{name}`", limits)


def _read(request: Request, limits: Limits) -> bytes:
    # Flask's `get_data` cuts an oversized chunked body short, and accepts one that ends early.
    max_bytes = limits.max_body_bytes
    announced = get_content_length(request.environ)
    if announced is not None and announced > max_bytes:
        raise _too_large(limits)
    try:  # With a length, Werkzeug's wrapper around the stream has nothing to add.
        data = (
            request.stream.read(max_bytes + 1) if announced is None else request.input_stream.read(announced)
        )
    except OSError:
        raise MalformedBodyError("The body broke off.") from None
    if announced is not None and len(data) < announced:
        raise MalformedBodyError("The body is shorter than its Content-Length.")

    encoding = request.environ.get("HTTP_CONTENT_ENCODING", "identity").lower()
    if encoding == "gzip" and len(data) <= max_bytes:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(max_bytes + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise MalformedBodyError(f"The body is not whole, valid gzip: {error}.") from None
    elif encoding not in ("gzip", "identity"):
        raise UnsupportedMediaType("The only Content-Encoding that is understood is gzip.")
    if len(data) > max_bytes:
        raise _too_large(limits, ", which counts after unzipping")
    # A value takes two bytes or more, with its comma or bracket, so a short body need not be counted.
    if len(data) > 2 * limits.max_json_values and count_values(byte_array(data)) > limits.max_json_values:
        problem = f"The body has more JSON values than {limits.describe('max_json_values')}"
        raise TooLargeError(f"{problem}. Send fewer documents, within {limits.describe('max_documents')}.")
    return data.removeprefix(codecs.BOM_UTF8)


def _too_large(limits: Limits, remark: str = "") -> TooLargeError:
    return TooLargeError(f"The body is over {limits.describe('max_body_bytes')} bytes{remark}.")


def _parse(data: bytes, subject: str, limits: Limits) -> Any:
    try:
        return msgspec.json.decode(data)
    except msgspec.ValidationError as error:
        raise invalid(f"{subject} holds a number that is too large to keep: {error}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        hint = _SEVERAL_VALUES if "trailing characters" in str(error) else ""
        raise MalformedBodyError(f"{subject} is not valid UTF-8 JSON: {error}.{hint}") from None
    except RecursionError:
        raise invalid(f"{subject} is nested deeper than {limits.describe('max_depth')}.") from None
