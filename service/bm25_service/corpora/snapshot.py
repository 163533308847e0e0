"""A corpus at one moment. Statistics, scores and text all come from it, whatever is written meanwhile."""

from collections.abc import Sequence

from bm25_service.arrays import bitmaps
from bm25_service.arrays.string_table import ABSENT
from bm25_service.budget import Budget
from bm25_service.config import Config
from bm25_service.corpora.folders import SegmentFolder
from bm25_service.corpora.settings import decode_settings
from bm25_service.documents import STORED_PARTS, Json
from bm25_service.errors import DocumentNotFoundError, invalid
from bm25_service.index.index_reader import IndexReader
from bm25_service.search.matching.filters import passing
from bm25_service.search.query.options import DEFAULT_FACET_SIZE
from bm25_service.search.results.facets import count_facets
from bm25_service.search.results.hits import Fetched, fetched
from bm25_service.search.scoring.explanation import stored_values
from bm25_service.search.scoring.hits import hit_for
from bm25_service.search.searcher import Searcher
from bm25_service.store.transaction import LOG_RANGE, CorpusRecord, Transaction


class Snapshot:
    def __init__(
        self, transaction: Transaction, corpus: CorpusRecord, index: IndexReader, config: Config
    ) -> None:
        self.corpus = corpus
        self.settings = decode_settings(corpus.settings)
        self.index = index
        self.searcher = Searcher(
            index,
            transaction.rows,
            self.settings.layout,
            self.settings.defaults,
            config,
            Budget(config.limits),
        )

    def describe(self) -> Json:
        documents, (avgdl, *_) = self.index.statistics
        index_bytes = SegmentFolder(self.searcher.config.data_dir, self.corpus).file_bytes()
        sizes = {"documents": documents, "avgdl": avgdl, "index_bytes": index_bytes}
        return {"name": self.corpus.name, **self.settings.as_json(), **sizes}

    def document(self, id: str) -> Fetched:
        (doc_id,) = self.index.doc_ids_of([id])
        if doc_id == ABSENT:
            raise DocumentNotFoundError(id)
        seqs, *_ = stored_values(self.index.segment_readers, hit_for(doc_id)).tolist()
        return fetched(list(self.searcher.read_rows(seqs)), self.settings.layout)[0]

    def fetch(
        self,
        limit: int,
        cursor: int = 0,
        ids: Sequence[str] | None = None,
        filter: Json | None = None,
        include: Sequence[str] = STORED_PARTS,
        facets: Sequence[str] | None = None,
        facet_size: int = DEFAULT_FACET_SIZE,
    ) -> Json:
        """A page of documents in write order. The cursor is a write order, so writes cannot shift it."""
        if cursor and not 0 < cursor - self.corpus.origin < LOG_RANGE:
            raise invalid("Is not of this corpus, which may have been swapped. Start again.", "cursor")
        selected = passing(self.index, filter, self.searcher.budget)
        if ids is not None:
            selected = selected & self.index.bitmap_of(self.index.doc_ids_of(ids))
        seqs = self.index.in_write_order(selected, cursor, limit + 1)
        # A page ends early once it is large, and its cursor leads to the rest. Sizes are counted in
        # characters, and a character takes up to four bytes in UTF-8.
        most_characters = self.searcher.config.limits.max_answer_bytes // 4
        fitting = int(self.index.row_sizes(seqs).cumsum().searchsorted(most_characters, side="right"))
        rows = list(self.searcher.read_rows(seqs[: min(limit, fitting + 1)]))
        page: Json = {
            "documents": fetched(rows, self.settings.layout, include),
            "total": bitmaps.size(selected),
            "cursor": str(rows[-1].write_order) if len(seqs) > len(rows) else None,
        }
        if facets:
            page["facets"] = count_facets(self.index, selected, facets, facet_size, self.searcher.budget)
        return page
