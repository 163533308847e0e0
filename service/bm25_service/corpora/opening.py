"""Open a data folder at start-up: check it, prepare the store and discard unusable segment files."""

from contextlib import suppress
from pathlib import Path

from bm25_service import private_files
from bm25_service.config import Config
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.disk import RESERVE
from bm25_service.corpora.folders import index_root
from bm25_service.corpora.holds import HOLDS
from bm25_service.errors import ServiceError, StartupError
from bm25_service.index import files
from bm25_service.keys import ADDRESS_RECORDS, KEY_FILE

INDEXER_LOCK = "indexer.lock"


def open_catalog(config: Config) -> Catalog:
    """Make the data folder and the store ready for use. No connection stays open, so the caller may fork."""
    make_data_dir(config)
    catalog = Catalog(config)
    try:
        _restrict_files(config.data_dir)
        private_files.open_for_writing(config.data_dir / INDEXER_LOCK).close()  # fails if it is not writable
        catalog.disk.make_room()  # Even to open the store takes a little.
        catalog.database.prepare()
        _review_segments(catalog)
        catalog.disk.restore_reserve()
    except OSError as error:
        raise _unusable(config, error) from error
    except ServiceError as error:
        raise StartupError(str(error)) from error
    finally:
        catalog.database.close()
    return catalog


def make_data_dir(config: Config) -> None:
    try:
        config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(config, error) from error


def _unusable(config: Config, error: OSError) -> StartupError:
    return StartupError(
        f"Cannot write to the data folder {config.data_dir}: {error.strerror}. See --data-dir."
    )


def _restrict_files(data_dir: Path) -> None:
    """An earlier release, or a copy of the folder, may have left the service's files open to all."""
    index = index_root(data_dir)
    patterns = ("store.*", "indexer.*", "bookmarks", "bookmarks/*", RESERVE, KEY_FILE, ADDRESS_RECORDS, HOLDS)
    others = [path for pattern in patterns for path in data_dir.glob(pattern)]
    for path in (*others, index, *sorted(index.rglob("*"))):
        with suppress(FileNotFoundError, PermissionError):  # only a file's owner may change its mode
            private_files.restrict(path)


def _review_segments(catalog: Catalog) -> None:
    """Discard the segment files that are ahead of the store, and have the others checked when first used.

    No file is read here, so a start takes no longer for a larger index.
    """
    for corpus in catalog.records():
        if catalog.folder(corpus).path.exists() and not catalog.holds.has(corpus.uid):
            catalog.hold(corpus)  # It was indexed before there was a budget.
        for folder in catalog.folders(corpus):
            for coverage in folder.coverages():
                # A file that is ahead of the log means that an older store was put back.
                is_ahead = max(coverage.upto, coverage.as_of) > corpus.head
                with suppress(FileNotFoundError):  # Another process may be merging these files.
                    if is_ahead:
                        folder.file(coverage).unlink()
                    else:
                        _require_check(folder.file(coverage))


def _require_check(path: Path) -> None:
    try:
        files.require_check(path)
    except PermissionError:  # another user id wrote it and did not share it, so it is built again
        path.unlink()
