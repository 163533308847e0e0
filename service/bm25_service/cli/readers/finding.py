"""Finds the files that the paths on a command line stand for."""

import gzip
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from bm25_service.cli.output.terminal import counted, tell
from bm25_service.cli.readers.folders import Kind, Walk, compile_globs
from bm25_service.cli.readers.records import ReadError
from bm25_service.cli.readers.sources import PROSE_FORMATS, UTF_16_MARKS, Source, suffix_of

_FORMATS = {
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    **dict.fromkeys((".txt", ".text", ".md", ".markdown", ".mdx", ".rst"), "text"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".pdf": "pdf",
    ".docx": "docx",
}
_BINARY_WITHIN_BYTES = 8000  # Git looks this far for a NUL byte to tell a binary file


def find_sources(
    paths: Iterable[str],
    format: str | None = None,
    root: Path | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> list[Source]:
    """The files to read, in order, each once. `format` overrides what their names say."""
    finder = _Finder(format, root or Path.cwd(), include, exclude)
    sources = (source for path in paths for source in finder.sources(path))
    return list({source.name: source for source in sources}.values())


def located(path: str) -> Path:
    """The absolute path, without links to folders. A link to a file keeps its own name."""
    typed = Path(path)
    return typed.resolve() if typed.is_dir() else typed.parent.resolve() / typed.name


class _Finder:
    def __init__(
        self, format: str | None, root: Path, include: Sequence[str], exclude: Sequence[str]
    ) -> None:
        self._format = format
        self._root = root
        self._root_prefix = root.as_posix().rstrip("/") + "/"
        self._walk = Walk(root, include)
        self._include = compile_globs(include) if include else None
        self._included_suffixes = {suffix_of(glob) for glob in include}
        self._exclude = compile_globs(exclude) if exclude else None

    def sources(self, typed: str) -> Iterator[Source]:
        if typed == "-":
            yield Source("standard input", self._format or "jsonl", None)
            return
        path = located(typed)
        if path.is_dir():
            yield from self._in_folder(typed, path)
        elif not self._is_excluded(path, path.parent):
            as_text = "text" if self._is_included(path, path.parent) else None
            format = self._format or _FORMATS.get(suffix_of(path.name), as_text)
            if not format:
                raise ReadError(
                    typed, "its name does not tell its format; pass --format, such as --format text"
                )
            yield Source(self._name_of(path), format, path)

    def _in_folder(self, typed: str, folder: Path) -> list[Source]:
        for beir_corpus in (folder / "corpus.jsonl", folder / "corpus.jsonl.gz"):
            if not self._include and beir_corpus.is_file():
                tell(f"{typed} is a BEIR folder: reading only {beir_corpus.name}.")
                return [Source(self._name_of(beir_corpus), "jsonl", beir_corpus)]
        sources = []
        left_out = []
        closed = []
        for path, kind in self._walk.entries(folder):
            format = self._format_in_folder(path, kind, folder)
            if format:
                sources.append(Source(self._name_of(path), format, path, in_folder=True))
            else:
                left_out.append(path)
            if format and kind == "closed folder":
                closed.append(path)
        if not sources:
            raise ReadError(typed, f"holds no files to read{self._advice(left_out)}")
        if len(closed) == len(sources):  # An empty volume has a `lost+found`, and must count as empty.
            raise ReadError(typed, f"holds no files to read, and {self._name_of(closed[0])} cannot be listed")
        if left_out:
            examples = ", ".join(str(path.relative_to(folder)) for path in left_out[:3])
            kinds = "hidden, ignored, vendored or of another kind"
            tell(f"{typed}: left out {counted(len(left_out), 'item')}, {kinds}, such as {examples}.")
        return sources

    def _format_in_folder(self, path: Path, kind: Kind, folder: Path) -> str | None:
        """How to read a file that was found in a folder, or None to leave it out."""
        if kind == "left out" or self._is_excluded(path, folder):
            return None
        if kind == "closed folder":
            return "text"  # reading it fails, and names the cause
        by_name = _FORMATS.get(suffix_of(path.name))
        if not self._include:
            return by_name if by_name in ([self._format] if self._format else PROSE_FORMATS) else None
        if not self._is_included(path, folder):
            return None
        # Among the files that `src/**` matches, `package.json` is source code. `*.json` asks for rows.
        is_known = by_name in PROSE_FORMATS or suffix_of(path.name) in self._included_suffixes
        format = self._format or (by_name if by_name and is_known else "text")
        return None if format == "text" and by_name != "text" and _is_binary(path) else format

    def _is_included(self, path: Path, folder: Path) -> bool:
        return self._include is not None and any(map(self._include.match_file, self._spellings(path, folder)))

    def _is_excluded(self, path: Path, folder: Path) -> bool:
        return self._exclude is not None and any(map(self._exclude.match_file, self._spellings(path, folder)))

    def _spellings(self, path: Path, folder: Path) -> list[str]:
        """A glob may start at the folder that was given, or at the root."""
        starts = [folder.as_posix().rstrip("/") + "/", self._root_prefix]
        whole = path.as_posix()
        return [whole.removeprefix(start) for start in starts if whole.startswith(start)]

    def _name_of(self, path: Path) -> str:
        return path.as_posix().removeprefix(self._root_prefix)

    def _advice(self, left_out: list[Path]) -> str:
        for suffix, _ in Counter(filter(None, (path.suffix for path in left_out))).most_common(1):
            return f"; --include chooses them, as in --include '*{suffix}', and may name an ignored one"
        return ""


def _is_binary(path: Path) -> bool:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with suppress(OSError, EOFError, zlib.error), opener(path, "rb") as file:
        start = file.read(_BINARY_WITHIN_BYTES)
        return b"\0" in start and not start.startswith(UTF_16_MARKS)
    return False
