"""Digests of the package's own source, so that whatever is cached from it notices any change to it."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).parent


def source_digest(*folders: str) -> str:
    """Of all the modules in these folders of the package."""
    paths = [path for folder in folders for path in sorted((PACKAGE / folder).rglob("*.py"))]
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()[:16]
