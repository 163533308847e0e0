"""Reads API keys, and finds the key of a service that runs on this machine.

The service and its callers share this module, so it needs only the standard library.

`serve` records its address beside the key that it made, as an empty file with a name such as
`addresses/127.0.0.1:8000`, and holds a lock on that file while it runs. The system lets go of the lock
however the service ends. So a record without a lock is stale, and the key is not sent to whatever program
has taken the port since.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import urlsplit

from bm25_service.private_files import create_folder, open_for_writing

KEY_FILE = "api-key"  # in the data folder, if the service made a key of its own
ADDRESS_RECORDS = "addresses"  # the folder of address records, in the data folder
_LOOPBACK_OF = {"localhost": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


class UnusableKeyError(Exception):
    """A key cannot be read, or could not be sent in a header. The message tells the operator why."""


class LocalService(NamedTuple):
    url: str
    key: str


def default_data_dir() -> Path:
    """Where the system wants an application's data. The client cannot depend on platformdirs to say so."""
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    chosen = Path(os.getenv("XDG_DATA_HOME", ""))
    return (chosen if chosen.is_absolute() else Path(usual).expanduser()) / "bm25-service"


def configured_data_dir() -> Path:
    return Path(os.getenv("BM25_DATA_DIR") or default_data_dir())


def read_keys(variable: str) -> tuple[str, ...]:
    """Reads keys, a line each, from the variable, or from the file that `<variable>_FILE` names."""
    value = os.getenv(variable)
    file = os.getenv(f"{variable}_FILE")
    if value and file:
        raise UnusableKeyError(f"Set {variable} or {variable}_FILE, not both.")
    if file:
        return read_key_file(Path(file))
    return _checked(value, variable) if value else ()


def read_key_file(path: Path) -> tuple[str, ...]:
    try:
        return _checked(path.read_text(encoding="utf-8-sig", errors="replace"), str(path))
    except OSError as error:
        raise UnusableKeyError(f"Cannot read the key file {path}: {error.strerror}.") from error


def _checked(text: str, source: str) -> tuple[str, ...]:
    keys = tuple(line.strip() for line in text.split("\n") if line.strip())
    if not (keys and all(key.isascii() and key.isprintable() for key in keys)):
        raise UnusableKeyError(f"{source} must hold keys of printable ASCII, one on each line.")
    return keys


def local_address(host: str, port: int) -> str:
    """The `host:port` at which this machine reaches a service, in one spelling."""
    host = _LOOPBACK_OF.get(host.lower(), host.lower())
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def record_address(data_dir: Path, host: str, port: int) -> BinaryIO:
    """Records the address. The record is valid while the returned file is open, here or in a fork."""
    import fcntl  # late, since the client also runs on Windows, which lacks it

    path = data_dir / ADDRESS_RECORDS / local_address(host, port)
    create_folder(path.parent)
    path.unlink(missing_ok=True)  # a service that is shutting down may still hold the old file's lock
    record = open_for_writing(path)
    fcntl.flock(record, fcntl.LOCK_EX)
    return record


def find_local_service(url: str) -> LocalService | None:
    """The service at `url`, if it is running on this user's data folder, with the key that it made.

    Its URL has the recorded address in place of the caller's spelling, because `localhost` may lead to
    ::1 first, where another program can listen on the same port.
    """
    with suppress(OSError, ValueError, RuntimeError, UnusableKeyError):  # RuntimeError: a user with no home
        data_dir = configured_data_dir()
        parts = urlsplit(url)
        address = local_address(parts.hostname or "", parts.port or 80)
        if parts.scheme == "http" and _is_locked(data_dir / ADDRESS_RECORDS / address):
            return LocalService(f"http://{address}{parts.path}", read_key_file(data_dir / KEY_FILE)[0])
    return None


def _is_locked(path: Path) -> bool:
    with path.open("rb") as record:
        import fcntl  # there is a record, so this is not Windows

        try:
            fcntl.flock(record, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
