"""Who may call. With keys, those who hold one. Without, this machine alone, and none of its web pages."""

import hashlib
import hmac
import ipaddress
import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from bm25_service.errors import ForbiddenError, StartupError, UnauthorizedError
from bm25_service.keys import KEY_FILE, read_key_file, read_secret


@dataclass(frozen=True)
class Access:
    full_key: str | None = field(default=None, repr=False)
    read_key: str | None = field(default=None, repr=False)
    any_host: bool = False  # without keys, serve a whole private network
    origins: tuple[str, ...] = ()  # the web pages that may call

    @classmethod
    def from_environment(cls, any_host: bool) -> "Access":
        full_key, read_key = read_secret("BM25_API_KEY"), read_secret("BM25_READ_KEY")
        if full_key and full_key == read_key:
            raise StartupError("BM25_READ_KEY must differ from BM25_API_KEY.")
        return cls(
            full_key, read_key, any_host, tuple(os.getenv("BM25_CORS_ORIGINS", "").replace(",", " ").split())
        )

    @property
    def has_keys(self) -> bool:
        return bool(self.full_key or self.read_key)

    def check(self, environ: Mapping[str, Any], writing: bool) -> None:
        if self.has_keys:
            self._check_key(environ.get("HTTP_AUTHORIZATION", ""), writing)
            return
        host, origin = environ.get("HTTP_HOST", "localhost"), environ.get("HTTP_ORIGIN")
        # The Host check stops a page that has pointed its own domain name at this machine.
        if not self.any_host and not (
            _names_loopback(host) and is_loopback(environ.get("REMOTE_ADDR") or "::1")
        ):
            raise ForbiddenError(
                "Without a key, only localhost is served. Set BM25_API_KEY, or BM25_NO_AUTH."
            )
        if origin is not None and origin.partition("://")[2] != host and origin not in self.origins:
            raise ForbiddenError("Pages of other origins may not call. See BM25_CORS_ORIGINS.")

    def _check_key(self, header: str, writing: bool) -> None:
        scheme, _, key = header.partition(" ")
        sent = key.strip() if scheme.lower() == "bearer" else ""
        is_full, is_read = _is_key(sent, self.full_key), _is_key(sent, self.read_key)
        if not (is_full or is_read):
            raise UnauthorizedError("Send a valid key as `Authorization: Bearer KEY`.")
        if writing and not is_full:
            raise ForbiddenError("The read key cannot write.")


def generated_key(data_dir: Path) -> tuple[str, bool]:
    """The data folder's own key, and whether it was made just now."""
    path = data_dir / KEY_FILE
    try:
        if path.exists():
            return read_key_file(path), False
        key, draft = secrets.token_urlsafe(32), path.with_suffix(".draft")
        with open(draft, "w", opener=lambda name, flags: os.open(name, flags | os.O_SYNC, 0o600)) as file:
            file.write(key + "\n")
        draft.rename(path)
    except OSError as error:
        raise StartupError(f"Cannot keep a key in {path}: {error.strerror}.") from error
    return key, True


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


def _is_key(sent: str, key: str | None) -> bool:
    """Digests have one length, so the time taken says nothing of the key, not even how long it is."""
    return key is not None and hmac.compare_digest(
        *(hashlib.sha256(each.encode()).digest() for each in (sent, key))
    )
