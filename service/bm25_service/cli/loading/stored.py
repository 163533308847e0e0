"""What a corpus holds of files, as the metadata of its documents tells."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from bm25_service.cli.loading.documents import FILE, ROOT
from bm25_service.cli.loading.target import Target
from bm25_service.cli.readers.records import passage_id
from bm25_service.client.types import Document

FILE_NAME = f"{FILE}.name"  # as a filter's key


class StoredFile(NamedTuple):
    root: str | None  # None for standard input, and for passages that were stored without a root
    name: str
    ids: list[str]

    @property
    def path(self) -> Path | None:
        return Path(self.root, self.name) if self.root else None


def stored_files(documents: Iterable[Document]) -> list[StoredFile]:
    """Group documents by their files. One that is from no file is left out."""
    ids: dict[tuple[str | None, str], list[str]] = defaultdict(list)
    for document in documents:
        match document["metadata"]:
            case {"_file": {"name": str(name)}, "root": str(root)}:
                ids[root, name].append(document["id"])
            case {"_file": {"name": str(name)}}:
                ids[None, name].append(document["id"])
            # The id tells a passage from another document that happens to have such metadata.
            case {"source": str(name), "position": int(index)} if document["id"] == passage_id(name, index):
                ids[None, name].append(document["id"])
    return [StoredFile(root, name, file_ids) for (root, name), file_ids in ids.items()]


def stored_digests(target: Target, root: str) -> dict[str, str | None]:
    """The digest of each stored file of a root. It is None if some of the file's documents are missing.

    Only each file's first document is read, unless the total shows that someone has deleted others.
    """
    digests: dict[str, str | None] = {}
    counts: dict[str, int] = {}
    for first in target.passing({ROOT: root, f"{FILE}.digest": {"$exists": True}}):
        match first["metadata"]:
            case {"_file": {"name": str(name), "digest": str(digest), "documents": int(count)}}:
                digests[name] = digest
                counts[name] = count
    of_root = {ROOT: root, FILE_NAME: {"$exists": True}}
    if target.count(of_root) != sum(counts.values()):
        for file in stored_files(target.passing(of_root)):
            if len(file.ids) != counts.get(file.name):
                digests[file.name] = None
    return digests
