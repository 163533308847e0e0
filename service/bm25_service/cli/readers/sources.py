"""Finds the files that the paths on a command line stand for, and reads their lines."""

import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bm25_service.cli.output.terminal import counted, tell
from bm25_service.cli.readers.records import Place, ReadError

_FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    ".markdown": "text",
    ".mdx": "text",
    ".rst": "text",
}


class Source(NamedTuple):
    name: str
    format: str
    path: Path | None  # None is standard input

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path else 0

    def lines(self, encoding: str, on_bytes_read: Callable[[int], None] = lambda _: None) -> Iterator[str]:
        count = 0
        try:
            with io.BufferedReader(_MeteredFile(self.path, on_bytes_read)) as file:
                content = gzip.GzipFile(fileobj=file) if self.name.lower().endswith(".gz") else file
                for line in io.TextIOWrapper(content, encoding):
                    count += 1
                    yield line
        except UnicodeDecodeError as error:
            # Decoding runs a block ahead of the lines handed out.
            place = Place(self.name, count + error.object.count(b"\n", 0, error.start) + 1)
            reason = f"not {encoding} text; name the encoding, as in --encoding cp1252 or --encoding utf-16"
            raise ReadError(place, reason) from error
        except (OSError, EOFError, UnicodeError, zlib.error) as error:
            raise ReadError(self.name, f"cannot be read: {error}") from error


class _MeteredFile(io.FileIO):
    """Reports bytes as they leave the disk, which is a measure of progress for gzip too."""

    def __init__(self, path: Path | None, on_bytes_read: Callable[[int], None]) -> None:
        super().__init__(path or sys.stdin.fileno(), closefd=path is not None)
        self._on_bytes_read = on_bytes_read

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer) or 0
        self._on_bytes_read(count)
        return count


def find_sources(paths: Iterable[str], format: str | None) -> list[Source]:
    """The files to read, in order, each once. `format` overrides what their names say."""
    sources: list[Source] = []
    for path in paths:
        if path == "-":
            sources.append(Source("standard input", format or "jsonl", None))
        elif Path(path).is_dir():
            sources += (_source(file, None) for file in _files_to_read(Path(path), format or "text"))
        else:
            sources.append(_source(Path(path), format))
    return list({source.name: source for source in sources}.values())


def _source(path: Path, format: str | None) -> Source:
    format = format or _format_of(path)
    if not format:
        raise ReadError(str(path), "its name does not tell its format; pass --format")
    return Source(_name_of(path), format, path)


def _format_of(path: Path) -> str | None:
    return _FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def _name_of(path: Path) -> str:
    """Ids are made from this name, so each file has exactly one, however its path was typed."""
    absolute = path.parent.resolve() / path.name
    here = Path.cwd()
    return (absolute.relative_to(here) if absolute.is_relative_to(here) else absolute).as_posix()


def _files_to_read(folder: Path, format: str) -> list[Path]:
    for beir_corpus in (folder / "corpus.jsonl", folder / "corpus.jsonl.gz"):
        if beir_corpus.is_file():
            tell(f"{folder} is a BEIR folder: reading only {beir_corpus.name}.")
            return [beir_corpus]
    files: list[Path] = []
    others: list[Path] = []
    for path in _walk(folder):
        wanted = path.is_file() and _format_of(path) == format and not path.name.startswith(".")
        (files if wanted else others).append(path)
    if not files:
        raise ReadError(str(folder), f"holds no {format} files; --format chooses another kind")
    if others:
        examples = ", ".join(str(path.relative_to(folder)) for path in others[:3])
        tell(
            f"{folder}: left out {counted(len(others), 'item')}, hidden or not {format}, such as {examples}."
        )
    return files


def _walk(folder: Path) -> Iterator[Path]:
    """Everything under a folder, in order. Hidden and linked folders are listed but not entered."""
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not path.is_symlink() and not path.name.startswith("."):
            yield from _walk(path)
        else:
            yield path
