"""Many queries on one snapshot. Neighbours that differ in their text alone share each step's fixed cost."""

import time
from collections.abc import Iterator, Sequence
from itertools import groupby

import msgspec

from bm25_service.documents import Json
from bm25_service.errors import InvalidRequestError
from bm25_service.jit import Array
from bm25_service.search.pipeline import Pipeline, Weighting
from bm25_service.search.query.options import Query
from bm25_service.search.results.answers import describe
from bm25_service.search.searcher import Searcher, milliseconds_since

_HITS_AT_ONCE = 1000  # of queries that are ranked together; this bounds their memory
_TERMS_PER_CHARACTER = 4  # more than any text gives


def search_all(searcher: Searcher, requests: Sequence[Json]) -> list[Json]:
    results: list[Json] = []
    longest = searcher.config.limits.max_query_terms // _TERMS_PER_CHARACTER

    def options(request: Json) -> bytes | None:
        """As JSON, since to Python `true` equals 1. A text that may have too many terms must fail alone."""
        return msgspec.json.encode(request | {"query": ""}) if len(request["query"]) <= longest else None

    try:
        for shared, group in groupby(requests, options):
            alike = list(group)
            if shared and len(alike) > 1 and (pipeline := searcher.pipeline(alike[0])).query.is_plain:
                results.extend(_search_together(searcher, pipeline, [request["query"] for request in alike]))
            else:
                results.extend(map(searcher.search, alike))
    except InvalidRequestError as error:
        raise error.under("queries", len(results)) from None
    return results


def rank_texts(pipeline: Pipeline, texts: Sequence[str]) -> tuple[Weighting, Array]:
    """The hits of several texts, each in place of the text of the ranker's query, which must be plain."""
    weighting = pipeline.weigh(*pipeline.terms_of(texts))
    return weighting, pipeline.best(
        weighting.scorer, pipeline.with_phrases(pipeline.passing), pipeline.query.top_k
    )


def ranked_together(query: Query) -> int:
    return max(1, _HITS_AT_ONCE // max(10, query.top_k))


def _search_together(searcher: Searcher, pipeline: Pipeline, texts: Sequence[str]) -> Iterator[Json]:
    size = ranked_together(pipeline.query)
    for first in range(0, len(texts), size):
        started = time.perf_counter()
        results = describe(pipeline, *rank_texts(pipeline, texts[first : first + size]), searcher.read_rows)
        share = milliseconds_since(started, len(results))
        for result in results:
            result["took_ms"] = share
        yield from results
