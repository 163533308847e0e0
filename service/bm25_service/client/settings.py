"""Checks that a corpus has the settings that its caller relies on."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from .encoding import encode, without_none
from .errors import ConflictError
from .types import Corpus, Settings


def check_settings(corpus: Corpus, settings: Settings) -> None:
    """Raise unless the corpus has each of `settings`. It may have further fields and defaults."""
    wanted = json.loads(encode(without_none(settings)))
    missing_fields = [field for field in wanted.pop("fields", []) if field not in corpus["fields"]]
    differences = [f"it has no field {field!r}" for field in missing_fields]
    differences += _differences(corpus, wanted, "")
    if differences:
        detail = (
            f"Corpus {corpus['name']!r} exists with other settings: {'; '.join(differences)}. "
            "Change it with `update_corpus`, or leave those settings out."
        )
        raise ConflictError({"status": 409, "code": "settings_differ", "detail": detail})


def _differences(present: Mapping[str, Any], wanted: Mapping[str, Any], path: str) -> Iterator[str]:
    for key, value in wanted.items():
        found = present.get(key)
        if isinstance(value, dict) and isinstance(found, dict):
            yield from _differences(found, value, f"{path}{key}.")
        elif found != value:
            yield f"{path}{key} is {found!r}, not {value!r}"
