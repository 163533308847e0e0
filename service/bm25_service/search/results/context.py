"""`context`: the documents that stand before and after each hit in the file that it was cut from."""

from collections.abc import Iterator, Sequence
from itertools import compress, islice
from typing import cast

from bm25_service.config import Limits
from bm25_service.documents import Json
from bm25_service.errors import invalid
from bm25_service.index.doc_ids import DocIds
from bm25_service.index.metadata.columns import NO_VALUE, Column
from bm25_service.index.metadata.keys import NEXT, NUMBER, scalar_of, value_key
from bm25_service.index.metadata.reader import KeyRange
from bm25_service.jit import Array
from bm25_service.search.pipeline import Pipeline
from bm25_service.search.results.hits import (
    ENTRY_BYTES,
    DescribedHit,
    Fetched,
    ReadRows,
    fetched,
    read_within_budget,
)
from bm25_service.search.scoring.explanation import stored_values
from bm25_service.search.scoring.hits import Hits, hits_for

_HITS_AT_ONCE = 32  # between two looks at the answer's size


def add_context(
    pipeline: Pipeline, described: Sequence[DescribedHit], page: Hits, options: Json, read_rows: ReadRows
) -> None:
    by = Column(pipeline.index.metadata, options["by"])
    order = Column(pipeline.index.metadata, options["order"])
    for hit in described:
        hit.before, hit.after = [], []
    for first in range(0, len(page), _HITS_AT_ONCE):
        doc_ids = page["doc_id"][first : first + _HITS_AT_ONCE]
        sources, places = by.values_of(doc_ids), order.values_of(doc_ids)
        has_context = [
            source != NO_VALUE and place.startswith(NUMBER)
            for source, place in zip(sources, places, strict=True)
        ]
        # Each hit has two sides, each with the hit's source and a range of places.
        side_sources = [source for source in compress(sources, has_context) for _ in range(2)]
        ranges = [side for place in compress(places, has_context) for side in _sides(place, options)]
        most = pipeline.limits.max_context + 1  # one over the limit is enough to refuse them
        neighbours, counts = by.join(
            side_sources, order, ranges, pipeline.passing, most, pipeline.budget.deadline
        )
        pipeline.budget.check_time()
        _check_counts(counts, pipeline.limits)
        sides = _read_sides(pipeline, order, neighbours, counts.tolist(), read_rows)
        for hit in compress(described[first : first + _HITS_AT_ONCE], has_context):
            hit.before, hit.after = next(sides), next(sides)


def _sides(place: bytes, options: Json) -> tuple[KeyRange, KeyRange]:
    """The places before and after one. The place itself is on neither side."""
    number = cast(float, scalar_of(place))
    first = value_key(number - options["before"])
    last = value_key(number + options["after"])
    return (first, place), (place + NEXT, last + NEXT)


def _check_counts(counts: Array, limits: Limits) -> None:
    if counts.max(initial=0) > limits.max_context:
        raise invalid(
            f"On one side, a hit has more documents than {limits.describe('max_context')}. Choose a shorter "
            "distance, or keys for `by` and `order` that fewer documents share.",
            "context",
        )


def _read_sides(
    pipeline: Pipeline, order: Column, doc_ids: DocIds, counts: list[int], read_rows: ReadRows
) -> Iterator[list[Fetched]]:
    """Read the documents, which come side after side, and sort each side by place and then write order."""
    seqs, _, row_sizes = stored_values(pipeline.segments, hits_for(doc_ids)).tolist()
    rows = read_within_budget(seqs, row_sizes, read_rows, pipeline.budget)
    pipeline.budget.spend_bytes(sum(ENTRY_BYTES + len(row.id) for row in rows))
    write_orders = [row.write_order for row in rows]
    entries = zip(order.values_of(doc_ids), write_orders, fetched(rows, pipeline.layout), strict=True)
    for count in counts:
        yield [document for _, _, document in sorted(islice(entries, count))]
