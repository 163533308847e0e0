"""Many queries on one snapshot. Neighbours that differ in their text alone share one pipeline."""

import time
from collections.abc import Iterator, Sequence
from itertools import groupby

import msgspec

from bm25_service.documents import Json
from bm25_service.errors import InvalidRequestError
from bm25_service.search.searcher import Searcher, milliseconds_since

_TERMS_PER_CHARACTER = 4  # more than any text gives


def search_all(searcher: Searcher, requests: Sequence[Json]) -> list[Json]:
    answers: list[Json] = []
    longest_safe_text = searcher.config.limits.max_query_terms // _TERMS_PER_CHARACTER

    def shared_options(request: Json) -> object:
        if len(request["query"]) > longest_safe_text:
            return object()  # it may have too many terms, and must then be the only one to be blamed
        return msgspec.json.encode(request | {"query": ""})  # as JSON, since to Python `true` equals 1

    try:
        for _, alike in groupby(requests, shared_options):
            answers.extend(_search_alike(searcher, list(alike)))
    except InvalidRequestError as error:
        raise error.under("queries", len(answers)) from None
    return answers


def _search_alike(searcher: Searcher, requests: Sequence[Json]) -> Iterator[Json]:
    started = time.perf_counter()
    pipeline = searcher.pipeline(requests[0])
    for plan in pipeline.plans([request["query"] for request in requests]):
        answers = searcher.answers(pipeline, plan)
        average = milliseconds_since(started, shared_by=len(answers))
        for answer in answers:
            answer["took_ms"] = average
        yield from answers
        started = time.perf_counter()
