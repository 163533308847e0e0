"""A Python client for the service. It needs only `requests`, and imports none of the server."""

from .async_client import AsyncClient
from .client import DEFAULT_URL, Client
from .errors import (
    AccessDeniedError,
    ClientError,
    ConflictError,
    InvalidRequestError,
    NotFoundError,
    NotJsonError,
    ServiceError,
    StorageFullError,
    TimeLimitError,
    UnavailableError,
    UnreachableError,
)
from .transport import LOCAL_KEY

__all__ = [
    "DEFAULT_URL",
    "LOCAL_KEY",
    "AccessDeniedError",
    "AsyncClient",
    "Client",
    "ClientError",
    "ConflictError",
    "InvalidRequestError",
    "NotFoundError",
    "NotJsonError",
    "ServiceError",
    "StorageFullError",
    "TimeLimitError",
    "UnavailableError",
    "UnreachableError",
]
