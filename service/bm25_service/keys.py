"""Reading API keys. The service and its callers share this, so it imports only the standard library."""

import os
from pathlib import Path

KEY_FILE = "api-key"  # in the data folder, if the service made a key of its own


class UnusableKeyError(Exception):
    """A key cannot be read, or could not be sent in a header. The message tells the operator why."""


def read_secret(variable: str) -> str | None:
    value, file = os.getenv(variable), os.getenv(f"{variable}_FILE")
    if value and file:
        raise UnusableKeyError(f"Set {variable} or {variable}_FILE, not both.")
    return read_key_file(Path(file)) if file else _checked(value, variable) if value else None


def read_key_file(path: Path) -> str:
    try:
        return _checked(path.read_text(encoding="utf-8-sig", errors="replace"), str(path))
    except OSError as error:
        raise UnusableKeyError(f"Cannot read the key file {path}: {error.strerror}.") from error


def _checked(text: str, source: str) -> str:
    key = text.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise UnusableKeyError(f"The key in {source} must be one line of printable ASCII.")
    return key
