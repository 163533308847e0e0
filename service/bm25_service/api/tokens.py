"""Tokens: JWTs that a full key has signed. A token holds its own grant, so nothing is stored."""

import math
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Literal

import jwt
import msgspec
from msgspec import UNSET, Meta, UnsetType

from bm25_service.api.grants import Grant
from bm25_service.documents import Json
from bm25_service.errors import (
    ForbiddenError,
    InvalidRequestError,
    InvalidTokenError,
    UnauthorizedError,
    invalid,
)
from bm25_service.search.query.conditions import compile_filter

CORPUS_PATTERN = r"[A-Za-z0-9*][A-Za-z0-9_.*-]{0,127}"
# With `Authorization: Bearer `, this fits the 8 KiB that gunicorn and nginx allow a header.
MAX_TOKEN_BYTES = 8000
_SHAPE = re.compile(r"[\w-]+\.[\w-]+\.[\w-]*", re.ASCII)

_ALGORITHM = "HS256"
# Each holder of a token can try guesses of the key against its signature. RFC 7518 (3.2) asks for this many.
_MIN_KEY_BYTES = 32
# To verify a token would add a large share to a short query, so a worker remembers the latest ones that
# passed. This many take a few megabytes. A refused token is not remembered, and so displaces none.
_REMEMBERED_TOKENS = 4096


class _Claims(msgspec.Struct, forbid_unknown_fields=True):
    """Applications may sign tokens themselves. A misspelt `filter` must then fail, not open everything."""

    corpora: list[Annotated[str, Meta(pattern=rf"^{CORPUS_PATTERN}\Z")]]
    access: Literal["read", "write"]
    exp: float
    filter: Annotated[Json, Meta(min_length=1)] | UnsetType = UNSET
    # Libraries add these claims of RFC 7519 by themselves. PyJWT checks the times.
    iat: float = 0
    nbf: float = 0
    iss: str = ""
    sub: str = ""
    jti: str = ""


def sign(key: str, claims: Json, expires_in: int) -> Json:
    if not key:
        raise ForbiddenError("The service runs without a key, so it has none to sign tokens with.")
    if len(key) < _MIN_KEY_BYTES:
        raise ForbiddenError(f"A key of under {_MIN_KEY_BYTES} bytes cannot sign. Set a longer BM25_API_KEY.")
    expiry = math.ceil(time.time()) + expires_in
    token = jwt.encode(claims | {"exp": expiry}, jwt.Key.from_secret(key, _ALGORITHM))
    if len(token) > MAX_TOKEN_BYTES:
        problem = f"The token would have over {MAX_TOKEN_BYTES:,} bytes, which is too long for a header."
        raise invalid(f"{problem} Shorten `filter` or `corpora`.")
    return {"token": token, "expires_at": f"{datetime.fromtimestamp(expiry, UTC):%Y-%m-%dT%H:%M:%SZ}"}


class Verifier:
    def __init__(self, full_keys: Sequence[str]) -> None:
        self._keys = {
            key: jwt.Key.from_secret(key, _ALGORITHM) for key in full_keys if len(key) >= _MIN_KEY_BYTES
        }
        self._remembered = lru_cache(_REMEMBERED_TOKENS)(self._verify)

    def grant_of(self, token: str) -> Grant:
        grant, expiry = self._remembered(token)
        if time.time() >= expiry:
            raise InvalidTokenError("The token has expired.")
        return grant

    def _verify(self, token: str) -> tuple[Grant, float]:
        """The token's grant, and when it expires."""
        if len(token) > MAX_TOKEN_BYTES or not _SHAPE.fullmatch(token):
            raise UnauthorizedError("Send a valid key or token as `Authorization: Bearer KEY`.")
        try:
            for key, secret in self._keys.items():
                with suppress(jwt.InvalidSignatureError):
                    payload = jwt.decode(token, secret, [_ALGORITHM], options={"verify_exp": False})
                    claims = msgspec.convert(payload, _Claims)
                    return _grant(claims, key), claims.exp
        except jwt.PyJWTError:  # Its message may quote what a stranger sent.
            raise InvalidTokenError(f"The token is not a valid JWT with {_ALGORITHM}.") from None
        except (msgspec.ValidationError, InvalidRequestError) as error:
            raise InvalidTokenError(f"The token's claims are wrong: {str(error).rstrip('.')}.") from None
        raise InvalidTokenError("The token was altered, or none of the service's keys signed it.")


def _grant(claims: _Claims, key: str) -> Grant:
    patterns = tuple(claims.corpora)
    if claims.filter is UNSET:
        return Grant(claims.access == "write", key, patterns)
    compile_filter(claims.filter)
    return Grant(False, key, patterns, msgspec.json.encode(claims.filter))
