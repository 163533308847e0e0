"""The one door between a view and the corpora, where the caller's grant is enforced.

Views get these guards in place of the catalog and the writer. So a corpus is checked wherever its name came
from, and a method that is not listed here cannot be called at all. A token with a filter is handed snapshots
whose only live documents are those that pass it, so no feature needs to know about tokens.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Concatenate, Generic, ParamSpec, TypeVar

from bm25_service.api.grants import Grant
from bm25_service.config import Config
from bm25_service.corpora.catalog import Catalog
from bm25_service.corpora.settings import Settings
from bm25_service.corpora.snapshot import Snapshot
from bm25_service.corpora.swapping import swap
from bm25_service.corpora.waiting import Job, as_job, finish
from bm25_service.corpora.writing.writer import Writer
from bm25_service.documents import Json
from bm25_service.errors import CorpusNotFoundError
from bm25_service.indexer.purging import purge

Guarded = TypeVar("Guarded")
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class _Guard(Generic[Guarded]):
    def __init__(self, guarded: Guarded, grant: Grant) -> None:
        self._guarded = guarded
        self._grant = grant


def _write(
    method: Callable[Concatenate[Guarded, str, Arguments], Result],
) -> Callable[Concatenate[_Guard[Guarded], str, Arguments], Result]:
    """Guards a method that changes the corpus which its first argument names."""

    def checked(
        guard: _Guard[Guarded], name: str, /, *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Result:
        guard._grant.check_covers(name)
        guard._grant.check_may_write()
        return method(guard._guarded, name, *arguments, **options)

    return checked


class GuardedWriter(_Guard[Writer]):
    add = _write(Writer.add)
    delete = _write(Writer.delete)
    update_metadata = _write(Writer.update_metadata)


class GuardedCatalog(_Guard[Catalog]):
    create = _write(Catalog.create)
    change = _write(Catalog.change)
    drop = _write(Catalog.drop)
    purge = _write(purge)

    @property
    def config(self) -> Config:
        return self._guarded.config

    def swap(self, name: str, other: str) -> Json:
        self._grant.check_covers(other)
        return _write(swap)(self, name, other)

    def settings(self, name: str) -> Settings:
        self._grant.check_covers(name)
        return self._guarded.settings(name)

    def snapshot(self, name: str) -> AbstractContextManager[Snapshot]:
        self._grant.check_covers(name)
        return self._guarded.snapshot(name, self._grant.filter)

    def summaries(self) -> list[Json]:
        covered = [each for each in self._guarded.summaries() if self._grant.covers(each["name"])]
        return finish(self._recounted(covered)) if self._grant.filter else covered

    def _recounted(self, summaries: list[Json]) -> Job[list[Json]]:
        """The store counts everybody's documents, so a filter's are counted in the index."""
        recounted = []
        for summary in summaries:
            with suppress(CorpusNotFoundError):  # It was dropped meanwhile.
                described = yield from as_job(partial(self.describe, summary["name"]))
                recounted.append({key: described[key] for key in summary})
        return recounted

    def describe(self, name: str) -> Json:
        with self.snapshot(name) as snapshot:
            described = snapshot.describe()
        if self._grant.filter:
            del described["index_bytes"]  # The files hold everybody's documents.
        return described
