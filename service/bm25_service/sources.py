"""Digests of the package's own source, so that whatever is cached from it notices any change to it."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).parent


def source_digest(*patterns: str) -> str:
    """Of the files that match these patterns, which are relative to the package."""
    paths = sorted({path for pattern in patterns for path in PACKAGE.glob(pattern)})
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()[:16]
