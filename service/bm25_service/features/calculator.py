"""Scores documents that are given with the query. It builds a segment and searches it like any other."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import msgspec

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.budget import Budget
from bm25_service.config import Config
from bm25_service.documents import Document, Json, Row
from bm25_service.errors import invalid
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_segment
from bm25_service.search.searcher import Searcher


def score(
    documents: Sequence[Document], analyzer: Analyzer, request: Mapping[str, Any], config: Config
) -> Json:
    # As in a corpus, a repeated id replaces.
    last = {document[0]: place for place, document in enumerate(documents)}
    rows = [Row(seq, seq, *documents[place]) for seq, place in enumerate(sorted(last.values()))]
    fields = {name: None for row in rows for name in msgspec.json.decode(row.fields)}
    if len(fields) > config.limits.max_fields:
        raise invalid(f"They have more fields than {config.limits.describe('max_fields')}.", "documents")
    layout = Layout(tuple(fields), analyzer)
    index = IndexReader([LiveSegment.whole(build_segment(rows, layout))])
    searcher = Searcher(index, partial(map, rows.__getitem__), layout, {}, config, Budget(config.limits))
    return searcher.search({"ids": list(last), **request})
