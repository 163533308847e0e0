"""Decides who may call. A caller needs a key or a token, unless the operator does without keys."""

import fcntl
import ipaddress
import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from bm25_service.api.grants import Grant
from bm25_service.api.tokens import Verifier
from bm25_service.config import Config
from bm25_service.corpora.opening import make_data_dir
from bm25_service.errors import ForbiddenError, StartupError
from bm25_service.keys import KEY_FILE, read_key_file, read_keys
from bm25_service.private_files import open_for_writing

# Proxies add these headers, here spelt as WSGI does. Each stands for every header that starts with it.
_FORWARDING_HEADERS = (
    "HTTP_FORWARDED",
    "HTTP_X_FORWARDED",
    "HTTP_VIA",
    "HTTP_X_REAL_IP",
    "HTTP_X_CLIENT_IP",
    "HTTP_TRUE_CLIENT_IP",
    "HTTP_CF_CONNECTING_IP",
)
_UNRESTRICTED = Grant(may_write=True)


@dataclass(frozen=True)
class Access:
    full_keys: tuple[str, ...] = field(default=(), repr=False)  # empty only for --no-auth and a local demo
    read_keys: tuple[str, ...] = field(default=(), repr=False)
    key_file: Path | None = None  # where the full key is kept, if the service made it
    is_local_demo: bool = False  # direct callers on this machine need no key; all others are refused
    origins: tuple[str, ...] = ()  # the web pages that may call

    @classmethod
    def from_environment(cls, config: Config, demo_on_loopback: bool = False) -> Self:
        """Makes a key where none is set, even on loopback, since a proxy in front would publish the port."""
        full_keys = read_keys("BM25_API_KEY")
        reading_keys = read_keys("BM25_READ_KEY")
        origins = tuple(os.getenv("BM25_CORS_ORIGINS", "").replace(",", " ").split())
        if set(full_keys) & set(reading_keys):
            raise StartupError("BM25_READ_KEY must differ from BM25_API_KEY.")
        if full_keys:
            return cls(full_keys, reading_keys, origins=origins)
        if not reading_keys and (config.no_auth or demo_on_loopback):
            return cls(is_local_demo=not config.no_auth, origins=origins)
        make_data_dir(config)
        key_file = config.data_dir / KEY_FILE
        _make_key_once(key_file)
        return cls(read_key_file(key_file), reading_keys, key_file, origins=origins)

    def grant_of(self, environ: Mapping[str, Any]) -> Grant:
        """What the sender of a request may do. This raises if it may do nothing."""
        if not self.full_keys:
            self._check_keyless(environ)
            return _UNRESTRICTED
        scheme, _, credential = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        sent = credential.strip() if scheme.lower() == "bearer" else ""
        for key, grant in self._grants:
            if secrets.compare_digest(sent.encode(), key):  # its time tells nothing of a key's characters
                return grant
        return self._tokens.grant_of(sent)

    @cached_property
    def _grants(self) -> list[tuple[bytes, Grant]]:
        return [(key.encode(), Grant(key in self.full_keys, key)) for key in self.full_keys + self.read_keys]

    @cached_property
    def _tokens(self) -> Verifier:
        return Verifier(self.full_keys)

    def _check_keyless(self, environ: Mapping[str, Any]) -> None:
        host = environ.get("HTTP_HOST", "localhost")
        origin = environ.get("HTTP_ORIGIN")
        # The Host check stops a page that has pointed its own domain name at this machine.
        if self.is_local_demo and not (_names_loopback(host) and _is_direct_and_local(environ)):
            raise ForbiddenError(
                "The demo has no key, so it serves only localhost, and nothing that may have come through a "
                "proxy (forwarding headers, HTTP/1.0). Serve without --demo, or set BM25_API_KEY."
            )
        if origin is not None and origin.partition("://")[2] != host and origin not in self.origins:
            raise ForbiddenError("Pages of other origins may not call. See BM25_CORS_ORIGINS.")


def _make_key_once(path: Path) -> None:
    """Workers that start together take turns, so all of them read the key that the first one made."""
    try:
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            if not path.exists():
                _write_key(path)
        finally:
            os.close(folder)
    except OSError as error:
        raise StartupError(f"Cannot keep a key in {path}: {error.strerror}.") from error


def _write_key(path: Path) -> None:
    draft = path.with_suffix(".draft")
    with open_for_writing(draft) as file:
        file.write(secrets.token_urlsafe(32).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())
    draft.rename(path)


def _is_direct_and_local(environ: Mapping[str, Any]) -> bool:
    """Whether the request shows no sign of a proxy. By default nginx adds no header, but speaks HTTP/1.0."""
    return (
        is_loopback(environ["REMOTE_ADDR"])
        and environ["SERVER_PROTOCOL"] != "HTTP/1.0"
        and not any(variable.startswith(_FORWARDING_HEADERS) for variable in environ)
    )


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@lru_cache(maxsize=64)
def _names_loopback(host_header: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host_header}").hostname or "")
    except ValueError:
        return False
