"""Puts the client's part of the source into its wheel and its sdist.

The source lies outside this folder. Symbolic links to it would not survive a checkout on Windows.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_SOURCES = (
    "bm25_service/__init__.py",
    "bm25_service/client",
    "bm25_service/keys.py",
    "bm25_service/private_files.py",
    "bm25_service/py.typed",
    "haystack_integrations",
)


class IncludeSources(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        project = Path(self.root)
        is_sdist = (project / "PKG-INFO").exists()  # an sdist holds its own copy of the source
        source = project if is_sdist else project.parent
        build_data["force_include"] |= {str(source / path): path for path in _SOURCES}
