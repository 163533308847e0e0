"""Writes files whole, each in one commit that also deletes the passages that it no longer has."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bm25_service.cli.loading.documents import FILE, ROOT, DocumentMaker
from bm25_service.cli.loading.stored import FILE_NAME, StoredFile, stored_digests, stored_files
from bm25_service.cli.loading.target import Target, traced
from bm25_service.cli.output.terminal import counted, tell
from bm25_service.cli.readers import ROW_FORMATS, ReadError, Record, Source
from bm25_service.client import ConflictError, InvalidRequestError, NotJsonError
from bm25_service.client.types import Filter

# A commit for each small file would be slow, so files share commits. This many characters take at most the
# 8 MiB of the client's own batches. This many files keep the filters that name them small.
_CHARS_PER_COMMIT = 2 << 20
_FILES_PER_COMMIT = 500


class _File(NamedTuple):
    source: Source
    records: list[Record]

    @property
    def ids(self) -> list[str]:
        return [str(record.document["id"]) for record in self.records]


class FileLoad:
    def __init__(self, target: Target, maker: DocumentMaker, syncs: bool) -> None:
        self._target = target
        self._maker = maker
        self._root = str(maker.root)
        self._syncs = syncs
        self._digests = stored_digests(target, self._root) if syncs else {}
        self._unchanged: set[str] = set()  # the files' names
        self._files_by_row_id: dict[str, str] = {}  # for the files that have changed

    def run(self, sources: Iterable[Source], on_bytes_read: Callable[[int], None]) -> None:
        batch: list[_File] = []
        characters = 0
        for file in self._changed(sources, on_bytes_read):
            size = sum(len(str(record.document)) for record in file.records)
            if batch and (characters + size > _CHARS_PER_COMMIT or len(batch) == _FILES_PER_COMMIT):
                self._write(batch)
                batch, characters = [], 0
            batch.append(file)
            characters += size
        self._write(batch)

    def remove_gone(self, paths: Sequence[Path], sources: Iterable[Source]) -> None:
        """Delete the documents of this root's files under `paths` that no longer exist."""
        unseen = self._digests.keys() - {source.name for source in sources}
        in_scope = [name for name in sorted(unseen) if _is_under(self._maker.root / name, paths)]
        files_in = cache(_files_in)
        gone = [name for name in in_scope if _is_gone(self._maker.root / name, files_in)]
        for start in range(0, len(gone), _FILES_PER_COMMIT):
            of_these = self._filter_for(gone[start : start + _FILES_PER_COMMIT])
            files = stored_files(self._target.passing(of_these))
            for file in files:
                self._target.announce(f"remove {file.name} ({counted(len(file.ids), 'passage')})")
            self._target.commit([], of_these, stale=[id for file in files for id in file.ids])
        if kept := sorted(set(in_scope) - set(gone)):
            tell(f"Kept {counted(len(kept), 'stored file')} that this run left out, such as {kept[0]}.")

    def _changed(self, sources: Iterable[Source], on_bytes_read: Callable[[int], None]) -> Iterator[_File]:
        for source in sources:
            try:
                _check_name(source)
                loaded = source.loaded()
                digest = self._maker.digest(loaded)
                if digest == self._digests.get(source.name):
                    self._target.unchanged_files += 1
                    self._unchanged.add(source.name)
                else:
                    file = _File(source, self._maker.of_file(loaded, digest))
                    if source.format in ROW_FORMATS:
                        self._claim_row_ids(file)
                    yield file
            except ReadError as error:
                self._target.fail(error)
            on_bytes_read(source.size)

    def _claim_row_ids(self, file: _File) -> None:
        """Two files that share an id would take its document from each other at every sync."""
        for id in file.ids:
            if id in self._files_by_row_id:
                raise _shared_id(file.source, id, self._files_by_row_id[id])
        self._files_by_row_id.update(dict.fromkeys(file.ids, file.source.name))

    def _check_stored_row_ids(self, file: _File) -> None:
        """A row may move from one file to another, but an unchanged file still has all of its rows."""
        holders = stored_files(self._target.with_ids(file.ids))
        self._check_roots(file.source, holders)
        for other in holders:
            if other.name in self._unchanged:
                raise _shared_id(file.source, other.ids[0], other.name)

    def _write(self, files: list[_File]) -> None:
        """Write files in one commit. If that is refused, write them one by one to find those at fault."""
        if len(files) > 1 and self._refusal_of(files) is None:
            return
        for file in files:
            if refusal := self._refusal_of([file]):
                self._target.fail(refusal)

    def _stored_versions(self, files: list[_File]) -> defaultdict[str, list[StoredFile]]:
        """By the name of each file, what is stored under that name, and what is stored of it under others."""
        versions: defaultdict[str, list[StoredFile]] = defaultdict(list)
        names = [file.source.name for file in files]
        by_path = {file.source.path: file.source.name for file in files if file.source.path}
        other_names = sorted(
            {str(Path(*path.parts[cut:])) for path in by_path for cut in range(len(path.parts))}
        )
        related = [
            {FILE_NAME: {"$in": names}},
            {FILE_NAME: {"$in": other_names}, ROOT: {"$ne": self._root}},
            {"source": {"$in": names}, FILE: {"$exists": False}},
        ]
        for stored in stored_files(self._target.passing({"$or": related})):
            versions[stored.name].append(stored)
            if stored.path in by_path and by_path[stored.path] != stored.name:
                versions[by_path[stored.path]].append(stored)
        return versions

    def _check_roots(self, source: Source, versions: list[StoredFile]) -> None:
        """Refuse to store a file twice, and under `--sync` to overwrite another root's documents."""
        for other in filter(self._is_of_another_root, versions):
            if other.path == source.path and (other.name != source.name or self._syncs):
                reason = f"it is stored as {other.name}, from the root {other.root}; pass that as --root"
                raise ReadError(source.name, reason)
            if self._syncs:
                reason = f"it would overwrite {other.name} of the root {other.root}; use a root above both"
                raise ReadError(source.name, reason)

    def _is_of_another_root(self, stored: StoredFile) -> bool:
        return stored.root not in (None, self._root)

    def _refusal_of(self, files: list[_File]) -> ReadError | None:
        """Commit the files, and return the reason if that is refused."""
        records = [record for file in files for record in file.records]
        try:
            self._commit(files, records)
        except ReadError as error:
            return error
        except NotJsonError as error:
            return ReadError(files[0].source.name, str(error))
        except (ConflictError, InvalidRequestError) as error:
            return traced(error, records) or ReadError(files[0].source.name, f"it was refused: {error}")
        return None

    def _commit(self, files: list[_File], records: list[Record]) -> None:
        stored = self._stored_versions(files)
        for file in files:
            self._check_roots(file.source, stored[file.source.name])
            if file.source.format in ROW_FORMATS:  # a row's id does not hold the name of its file
                self._check_stored_row_ids(file)
        documents = list(map(self._target.admit, records))
        names = [file.source.name for file in files]
        if self._target.on_duplicate != "replace":
            self._target.commit(documents, replace=None, stale=[])
        else:
            sent = {id for file in files for id in file.ids}
            stale = [id for name in names for version in stored[name] for id in self._stale(version, sent)]
            self._target.commit(documents, self._filter_for(names), stale)
        for source, records in files:
            for other in filter(self._is_of_another_root, stored[source.name]):
                tell(f"{source.name}: the corpus had a file of this name from another root, {other.root}.")
            action = "update" if stored[source.name] else "add"
            self._target.announce(f"{action} {source.name} ({counted(len(records), 'passage')})")

    def _stale(self, version: StoredFile, sent: set[str]) -> list[str]:
        """The ids that a file no longer has. Those without a root are given one, for `replace` to find."""
        stale = [id for id in version.ids if id not in sent]
        if stale and version.root is None:
            self._target.mark(stale, {ROOT: self._root, FILE: {"name": version.name}})
        return stale

    def _filter_for(self, names: list[str]) -> Filter:
        """Without `--sync`, a file takes the place of one of its name from any root."""
        of_this_root = {ROOT: self._root} if self._syncs else {}
        return {FILE_NAME: {"$in": names}, **of_this_root}


def _check_name(source: Source) -> None:
    try:
        str(source.path).encode()
    except UnicodeEncodeError as error:
        raise ReadError(source.name, "its path is not UTF-8; rename it") from error


def _shared_id(source: Source, id: str, other: str) -> ReadError:
    return ReadError(source.name, f"the id {id!r} is also in {other}; under --sync, files cannot share an id")


def _is_under(file: Path, paths: Sequence[Path]) -> bool:
    return any(map(file.is_relative_to, paths))


def _is_gone(file: Path, files_in: Callable[[Path], set[str]]) -> bool:
    """The folder's listing decides, since some disks still open `a.md` after it was renamed to `A.md`."""
    try:
        return file.name not in files_in(file.parent)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:  # A file that cannot be looked for may still be there.
        return False


def _files_in(folder: Path) -> set[str]:
    return {entry.name for entry in os.scandir(folder) if not entry.is_dir(follow_symlinks=False)}
