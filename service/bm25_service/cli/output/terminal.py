"""Output that cannot drive the terminal, whatever a document, an id or a file name holds."""

import json
import re
import sys

import click

# Control characters, line separators, bidirectional overrides and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class CommandError(click.ClickException):
    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


def printable(text: str) -> str:
    """Spell out unsafe characters as JSON does, so that a line of JSON keeps its meaning."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def json_bytes(value: object, indent: int | None = None) -> bytes:
    """JSON and a line end, in UTF-8 whatever the locale."""
    lines = json.dumps(value, ensure_ascii=False, indent=indent).split("\n")
    return "\n".join([*map(printable, lines), ""]).encode()


def print_json(value: object) -> None:
    click.echo(json_bytes(value, indent=2), nl=False)


def tell(note: str) -> None:
    """Write a line to standard error, over the progress bar if one is showing."""
    clear_line = "\r\x1b[K" if sys.stderr.isatty() else ""
    click.echo(clear_line + printable(note), err=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
