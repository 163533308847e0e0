"""Reading API keys, for the service and for the commands that call it."""

import os
from pathlib import Path

from bm25_service.errors import StartupError

KEY_FILE = "api-key"  # in the data folder, if the service made a key of its own


def read_secret(variable: str) -> str | None:
    value, file = os.getenv(variable), os.getenv(f"{variable}_FILE")
    if value and file:
        raise StartupError(f"Set {variable} or {variable}_FILE, not both.")
    return read_key_file(Path(file)) if file else _checked(value, variable) if value else None


def read_key_file(path: Path) -> str:
    try:
        return _checked(path.read_text(encoding="utf-8-sig", errors="replace"), str(path))
    except OSError as error:
        raise StartupError(f"Cannot read the key file {path}: {error.strerror}.") from error


def _checked(text: str, source: str) -> str:
    key = text.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise StartupError(f"The key in {source} must be one line of printable ASCII.")
    return key
