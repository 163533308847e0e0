"""A file to be read, and its bytes, lines or text."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from bm25_service.cli.readers.records import Place, ReadError

ROW_FORMATS = ("jsonl", "json", "csv", "tsv")  # such a file holds many documents
PROSE_FORMATS = ("text", "html", "pdf", "docx")  # such a file is one document, or its passages

# A file that is read whole goes to the service in one request, which may have 64 MiB with the passages'
# metadata. Most of a large PDF or Word file is images, which are not read.
MAX_TEXT_BYTES = 32 << 20
_MAX_BYTES = {"pdf": 512 << 20, "docx": 512 << 20}

UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NAME_THE_ENCODING = "name the encoding, as in --encoding cp1252 or --encoding utf-16-le"


class EncodingError(ReadError):
    pass


class Source(NamedTuple):
    name: str  # ids are made from this, so each file has exactly one, however its path was typed
    format: str
    path: Path | None  # None is standard input
    in_folder: bool = False  # it was found there, not named
    content: bytes | None = None  # set by `loaded`

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @property
    def size(self) -> int:
        """The bytes on disk, or 0 if that is not known."""
        with suppress(OSError):
            return self.path.stat().st_size if self.path else 0
        return 0

    def loaded(self) -> "Source":
        """The source with its bytes in memory, so that they cannot change between hashing and parsing."""
        return self._replace(content=self.read())

    def read(self) -> bytes:
        if self.content is not None:
            return self.content
        limit = _MAX_BYTES.get(self.format, MAX_TEXT_BYTES)
        if self.size <= limit:
            content = bytearray()
            with self._open(lambda _: None) as file:
                while len(content) <= limit and (piece := file.read(io.DEFAULT_BUFFER_SIZE * 16)):
                    content += piece
            if len(content) <= limit:
                return bytes(content)
        raise ReadError(self.name, f"it is over the limit of {limit >> 20} MiB for one file; split it")

    def text(self, encoding: str) -> str:
        text = "".join(self.loaded().lines(encoding))
        if "\0" in text:
            raise ReadError(self.name, f"holds NUL bytes, so it is not {encoding} text; {_NAME_THE_ENCODING}")
        return text.removeprefix("\ufeff")

    def lines(self, encoding: str, on_bytes_read: Callable[[int], None] = lambda _: None) -> Iterator[str]:
        count = 0
        try:
            with self._open(on_bytes_read) as file:
                if file.peek(2).startswith(UTF_16_MARKS) and encoding == "utf-8-sig":
                    encoding = "utf-16"  # as Windows saves "Unicode" text
                for line in io.TextIOWrapper(file, encoding):
                    count += 1
                    yield line
        except UnicodeDecodeError as error:
            # Decoding runs a block ahead of the lines handed out.
            place = Place(self.name, count + error.object.count(b"\n", 0, error.start) + 1)
            raise EncodingError(place, f"not {encoding} text; {_NAME_THE_ENCODING}") from error
        except (UnicodeError, LookupError) as error:
            raise EncodingError(self.name, f"cannot be read ({error}); {_NAME_THE_ENCODING}") from error

    @contextmanager
    def _open(
        self, on_bytes_read: Callable[[int], None]
    ) -> Iterator["io.BufferedReader[Any] | gzip.GzipFile"]:
        if self.content is not None:
            yield io.BufferedReader(io.BytesIO(self.content))
            return
        try:
            with io.BufferedReader(_MeteredFile(self.path, on_bytes_read)) as file:
                yield gzip.GzipFile(fileobj=file) if self.name.lower().endswith(".gz") else file
        except (OSError, EOFError, zlib.error) as error:
            raise ReadError(self.name, f"cannot be read: {error}") from error


def suffix_of(name: str) -> str:
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]  # noqa: PTH122 (a Path is slow to make)


class _MeteredFile(io.FileIO):
    """Reports bytes as they leave the disk, which is a measure of progress for gzip too."""

    def __init__(self, path: Path | None, on_bytes_read: Callable[[int], None]) -> None:
        super().__init__(path or sys.stdin.fileno(), closefd=path is not None)
        self._on_bytes_read = on_bytes_read

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer) or 0
        self._on_bytes_read(count)
        return count
