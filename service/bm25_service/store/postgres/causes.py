"""Say why PostgreSQL cannot be used, in words that never hold the password."""

import re

import psycopg
from psycopg import errors
from psycopg_pool import PoolTimeout


class SilenceError(psycopg.OperationalError):
    """The database has not answered in time."""


# A password with an unescaped `@` or `/` ends up in the host's name, which libpq's messages quote. So only a
# server's own words are passed on, and libpq's are recognized by these phrases.
_CLIENT_CAUSES = {
    "no password supplied": "it asks for a password, and neither the URL nor PGPASSWORD has one",
    "server does not support SSL": "the URL requires SSL, which the server does not offer",
    "certificate": "an SSL certificate is missing or not trusted. Check `sslmode` and `sslrootcert`",
    "SSL error": "the SSL handshake failed",
    "timeout expired": "it does not answer",
    "read-only": "it is read-only, which the URL's `target_session_attrs` rules out",
    "hot standby": "it is a standby, which the URL's `target_session_attrs` rules out",
}
_STATEMENT_CAUSES: dict[type[psycopg.Error], str] = {
    errors.ReadOnlySqlTransaction: "it is read-only or a standby, and writes need the primary",
    errors.LockNotAvailable: "another session holds a lock on the service's tables",
    errors.InvalidSchemaName: "no schema of its `search_path` exists and is open to this user",
    errors.UndefinedTable: "the service's tables are missing, as they are while a dump is being restored",
}

# These come from the database's state or set-up. Any other error is a bug in the service.
UNAVAILABLE: tuple[type[psycopg.Error], ...] = (
    psycopg.OperationalError,
    errors.InsufficientPrivilege,
    errors.IdleInTransactionSessionTimeout,
    *_STATEMENT_CAUSES,
)


def why_refused(error: psycopg.Error) -> str:
    """Why an attempt to connect failed."""
    message = str(error)
    if refusal := re.search(r"(?<=FATAL:  ).*", message):
        needs_ssl = refusal[0].endswith("no encryption")
        return refusal[0] + (". It may require SSL: see `sslmode`" if needs_ssl else "")
    causes = (cause for phrase, cause in _CLIENT_CAUSES.items() if phrase in message)
    return next(causes, "it cannot be reached. Check the URL's host and port")


def why_failed(error: psycopg.Error) -> str:
    """Why a transaction failed."""
    if isinstance(error, SilenceError | PoolTimeout):
        return str(error)
    return _STATEMENT_CAUSES.get(type(error)) or error.diag.message_primary or "the connection was lost"
