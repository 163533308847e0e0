"""Saves a corpus's settings to a file, reads them back, and applies them on the service."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import cast

from bm25_service.cli.output.terminal import CommandError, json_bytes, tell
from bm25_service.client import Client, ConflictError
from bm25_service.client.types import Corpus, Settings

_KINDS = {"fields": list, "analyzer": dict, "defaults": dict}


def write_settings(corpus: Corpus, path: Path) -> None:
    path.write_bytes(json_bytes({key: value for key, value in corpus.items() if key in _KINDS}, indent=2))


def read_settings(path: Path) -> Settings:
    try:
        settings = json.loads(path.read_bytes())
    except ValueError as error:
        raise CommandError(f"{path}: not valid JSON: {error}") from error
    if not _has_settings_shape(settings):
        raise CommandError(f'{path}: expected only a "fields" list, and "analyzer" and "defaults" objects')
    return cast(Settings, settings)


def _has_settings_shape(value: object) -> bool:
    """Checks only what merging needs. The service checks the rest."""
    return (
        isinstance(value, dict)
        and all(type(value[key]) is _KINDS.get(key) for key in value)
        and all(isinstance(field, str) for field in value.get("fields", []))
    )


def combined(base: Settings | Corpus, extra: Settings) -> Settings:
    """Lays `extra` over `base`. Fields are only ever added."""
    return Settings(
        fields=list(dict.fromkeys(base.get("fields", []) + extra.get("fields", []))),
        analyzer=base.get("analyzer", {}) | extra.get("analyzer", {}),
        defaults=base.get("defaults", {}) | extra.get("defaults", {}),
    )


def ensure_corpus(client: Client, name: str, wanted: Settings) -> Corpus:
    """Create the corpus, or change the one that exists to have the wanted settings and say so."""
    try:
        return client.create_corpus(name, **wanted)
    except ConflictError:
        return _change(client, client.get_corpus(name), wanted)


def declare_fields(client: Client, name: str, fields: Iterable[str]) -> None:
    _change(client, client.get_corpus(name), Settings(fields=list(fields)))


def changes_to(corpus: Corpus, wanted: Settings) -> dict[str, object]:
    return {key: value for key, value in combined(corpus, wanted).items() if value != corpus.get(key)}


def _change(client: Client, corpus: Corpus, wanted: Settings) -> Corpus:
    changes = changes_to(corpus, wanted)
    if not changes:
        return corpus
    changed = client.update_corpus(corpus["name"], **cast(Settings, changes))
    for key, value in changes.items():
        tell(f"Set the {key} of {corpus['name']} to {json.dumps(value, ensure_ascii=False)}.")
    return changed
