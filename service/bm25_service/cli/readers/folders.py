"""Walks a folder as a person would want it read: without what is hidden, vendored or ignored by Git."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_VENDORED = {
    *("node_modules", "bower_components", "vendor", "third_party"),
    *("site-packages", "venv", "__pycache__", "__MACOSX"),
}
_HIDDEN_PREFIXES = (".", "~$")  # Word keeps a `~$` file beside a document that is open

# pathspec lets a line that matches a folder speak for all that is in it, so that `!docs/` would bring back an
# ignored `docs/secret.md`. Git holds a line against the path's end only. To get that, each line and each path
# ends in a mark that no name can hold.
_FOLDER_MARK, _FILE_MARK, _EITHER_MARK = "\0d", "\0f", "\0?"


def compile_globs(globs: Sequence[str]) -> "GitIgnoreSpec":
    """Globs are written as in `.gitignore`. pathspec is slow to import, and many runs have no globs."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(globs)


Kind = Literal["file", "left out", "closed folder"]  # the last could not be listed
Entry = tuple[Path, Kind]


class _IgnoreFile(NamedTuple):
    folder: Path
    lines: list[str]
    rules: "GitIgnoreSpec"


class Walk:
    def __init__(self, root: Path, include: Sequence[str]) -> None:
        self._root = root
        self._include = include
        # `*.py` does not ask for the Python files in an ignored folder, but `build/*.py` does.
        self._named = [part for glob in include for part in glob.split("/") if not part.startswith("*")]

    def entries(self, folder: Path) -> Iterator[Entry]:
        """The files under a folder in order, and the files and folders that were left out."""
        ignore_files: list[_IgnoreFile] = []
        for above in self._folders_above(folder):
            ignore_files = _rules_within(above, ignore_files)
        return self._under(folder, ignore_files)

    def _folders_above(self, folder: Path) -> list[Path]:
        """Those whose `.gitignore` counts: from the top of the repository down, or else from the root."""
        chain = [folder, *folder.parents]
        top = next((each for each in chain if os.path.lexists(each / ".git")), self._root)
        return chain[chain.index(top) : 0 : -1] if top in chain else []

    def _under(self, folder: Path, ignore_files: list[_IgnoreFile]) -> Iterator[Entry]:
        ignore_files = _rules_within(folder, ignore_files)
        try:
            children = sorted(os.scandir(folder), key=lambda child: child.name)
        except OSError:
            yield folder, "closed folder"
            return
        for child in children:
            path = folder / child.name
            is_folder = child.is_dir(follow_symlinks=False)
            if self._is_left_out(path, is_folder, ignore_files):
                yield path, "left out"
            elif is_folder:
                yield from self._under(path, ignore_files)
            else:
                yield path, "file" if _is_file(child) else "left out"

    def _is_left_out(self, path: Path, is_folder: bool, ignore_files: list[_IgnoreFile]) -> bool:
        if any(fnmatchcase(path.name, part) for part in self._named):
            return False
        if path.name.startswith(_HIDDEN_PREFIXES) or (is_folder and path.name in _VENDORED):
            return True
        line = _ignoring_line(path, is_folder, ignore_files)
        return line is not None and not self._is_undone(line)

    def _is_undone(self, line: str) -> bool:
        """`--include '*.log'` undoes the line `*.log`, and `--include 'build/*.md'` the line `build/*`."""
        pattern = line.removeprefix("/").rstrip("*")
        if pattern.endswith("/") and line.endswith("*"):
            return any(glob.removeprefix("/").startswith(pattern) for glob in self._include)
        return bool(pattern) and line in self._include


def _is_file(entry: os.DirEntry[str]) -> bool:
    """A link to a folder is not followed. A link that leads nowhere is a file that cannot be read."""
    try:
        return stat.S_ISREG(entry.stat().st_mode)
    except OSError:
        return True


def _rules_within(folder: Path, outer: list[_IgnoreFile]) -> list[_IgnoreFile]:
    if _ignoring_line(folder, True, outer):
        outer = []  # The folder was asked for all the same, and those rules would ignore all its files.
    try:
        text = (folder / ".gitignore").read_text("utf-8-sig", "surrogateescape")
    except OSError:
        return outer
    lines = list(filter(_is_pattern, text.splitlines()))
    return [*outer, _IgnoreFile(folder, lines, compile_globs(list(map(_marked, lines))))]


def _marked(line: str) -> str:
    """The line as a glob that ends in the mark of what it may match."""
    glob = line.rstrip()
    mark = _FOLDER_MARK if glob.endswith("/") else _EITHER_MARK
    glob = glob.removesuffix("/")
    return (f"{glob}/*" if glob.endswith("/**") else glob) + mark


def _is_pattern(line: str) -> bool:
    with suppress(ValueError):  # Git, too, passes over a pattern that is not valid
        return any(pattern.include is not None for pattern in compile_globs([line]).patterns)
    return False


def _ignoring_line(path: Path, is_folder: bool, ignore_files: list[_IgnoreFile]) -> str | None:
    """The line that makes Git ignore a path, if one does. The nearest file that speaks of it decides."""
    for folder, lines, rules in reversed(ignore_files):
        verdict = rules.check_file(
            path.relative_to(folder).as_posix() + (_FOLDER_MARK if is_folder else _FILE_MARK)
        )
        if verdict.index is not None:
            return lines[verdict.index].strip() if verdict.include else None
    return None
