"""Make tokens, which give a customer some corpora, or some documents in them."""

from flask import Blueprint

from bm25_service.api.context import current_grant
from bm25_service.api.grants import Grant
from bm25_service.api.operations import Operation
from bm25_service.api.schemas.answers import AccessTokenSchema
from bm25_service.api.schemas.tokens import AccessTokenRequestSchema
from bm25_service.api.tokens import sign
from bm25_service.documents import Json

blueprint = Blueprint("tokens", __name__)

_EXAMPLE = {"corpora": ["help"], "access": "read", "filter": {"tenant": "acme"}, "expires_in": 3600}


@blueprint.post("/v1/tokens")
@Operation(AccessTokenRequestSchema, AccessTokenSchema, example=_EXAMPLE, check=Grant.check_is_full_key)
def create_token(body: Json) -> Json:
    """Make a token for some corpora, which is sent like a key.

    The full key that you send signs it, and must have at least 32 bytes. Nothing is stored. With a `filter`,
    the holder only reads, and gets just what a corpus of those documents would answer, statistics included.
    """
    expires_in = body.pop("expires_in")
    return sign(current_grant().key, body, expires_in)
