"""The metadata at the top of a Markdown file: YAML between `---` lines, or TOML between `+++` lines."""

import json
import re
import tomllib
from collections.abc import Iterator
from itertools import count
from typing import Any

import yaml

from bm25_service.cli.readers.records import Place, ReadError

# Every passage of the file carries its front matter, so that must stay small. Values are counted too, because
# YAML's aliases let a few lines stand for billions of them.
_MAX_CHARS = 16_384
_MAX_VALUES = 2000

_YAML = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_TOML = re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
# `---` is also a horizontal rule. What follows is front matter if it starts with a key, after any comments.
_FIRST_KEY = re.compile(r"(?:[ \t]*+(?:#.*)?\n)*+[ \t]*(?:[^\s:]+(?: [^\s:]+){0,2} ?:(?:\s|\Z)|\{)")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


def split_front_matter(file: str, text: str) -> tuple[dict[str, Any], int]:
    """Returns the metadata, and the offset at which the rest of the text starts."""
    in_yaml = _YAML.match(text)
    match = in_yaml or _TOML.match(text)
    if match and not match[1].strip():
        return {}, match.end()
    if not match or (in_yaml and not _FIRST_KEY.match(match[1])):
        return {}, 0
    try:
        _check_size(match[1])
        metadata = _from_yaml(match[1]) if in_yaml else tomllib.loads(match[1])
        encoded = json.dumps(metadata, ensure_ascii=False, default=lambda moment: moment.isoformat())
        _check_size(encoded)
    except yaml.MarkedYAMLError as error:
        line = text.count("\n", 0, match.start(1)) + (error.problem_mark.line if error.problem_mark else 0)
        raise ReadError(Place(file, line + 1), f"the front matter is not valid: {error.problem}") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ReadError(file, f"the front matter is not valid: {error}") from error
    return (json.loads(encoded), match.end()) if isinstance(metadata, dict) else ({}, 0)


def _check_size(text: str) -> None:
    if len(text) > _MAX_CHARS:
        raise ValueError(f"it is over the limit of {_MAX_CHARS:,} characters")


def _from_yaml(text: str) -> Any:
    node = yaml.compose(text, yaml.BaseLoader)
    return _value(node, count(1)) if node else None


def _value(node: yaml.Node, values_seen: Iterator[int]) -> Any:
    """Only what JSON would read as a number, a boolean or null is one.

    PyYAML's own rules would make False of the language `no`, 7 of `007`, and 750 of `12:30`.
    """
    if next(values_seen) > _MAX_VALUES:
        raise ValueError(f"it is over the limit of {_MAX_VALUES:,} values")
    if isinstance(node, yaml.MappingNode):
        mapping = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in mapping:
                raise yaml.MarkedYAMLError(
                    problem="a key is repeated, or is not text", problem_mark=key.start_mark
                )
            mapping[key.value] = _value(value, values_seen)
        return mapping
    if isinstance(node, yaml.SequenceNode):
        return [_value(each, values_seen) for each in node.value]
    if isinstance(node, yaml.ScalarNode) and node.style:  # it is quoted, or a block of lines
        return node.value
    return (
        json.loads(node.value)
        if _NUMBER.fullmatch(node.value)
        else _WORDS.get(node.value.lower(), node.value)
    )
