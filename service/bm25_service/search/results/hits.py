"""Hits in the API's shape. They are built a column at a time, which spares a loop in Python for each key."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress, islice, pairwise, repeat
from typing import Any

from msgspec import UNSET, Raw, Struct, UnsetType, json

from bm25_service.budget import Budget, keep_off_event_loop
from bm25_service.documents import STORED_PARTS, TEXT, Json, Row
from bm25_service.index.layout import Layout
from bm25_service.search.pipeline import Pipeline
from bm25_service.search.query.options import BASELINES
from bm25_service.search.query.synonyms import name_of
from bm25_service.search.results.highlights import Highlighter
from bm25_service.search.scoring.explanation import TERM_ROW, explain, stored_values
from bm25_service.search.scoring.formulas import normalized
from bm25_service.search.scoring.hits import Hits
from bm25_service.search.scoring.weighting import Weighting

ENTRY_BYTES = 128  # about what a hit, a term or a contribution adds to an answer, text aside
_FROM_STORE = frozenset(("text", "fields", "metadata", "highlights"))
_LEFT_OUT = repeat(UNSET)

_CHARACTERS_ON_EVENT_LOOP = 1 << 18  # rows of this many are read and encoded in a few milliseconds
_LOOKUPS_AT_ONCE = 1 << 17  # of a hit in a list, between two looks at the clock and the answer's size

ReadRows = Callable[[Sequence[int]], Iterable[Row]]  # by seq, as of the same moment as the index


class Contribution(Struct, gc=False):
    term: str
    tf: int
    idf: float
    tf_weight: float
    score: float
    tf_by_field: dict[str, int] | UnsetType = UNSET


class Fetched(Struct):
    """A document as it was stored."""

    id: str
    text: str | UnsetType
    fields: Raw | UnsetType
    metadata: Raw | UnsetType


class DescribedHit(Struct, gc=False):
    """What is unset is left out of the answer."""

    rank: int
    id: str
    score: float
    normalized_score: float | UnsetType | None
    text: str | UnsetType
    fields: Raw | UnsetType
    metadata: Raw | UnsetType
    length: int
    contributions: list[Contribution] | UnsetType
    highlights: Json | UnsetType
    length_by_field: dict[str, int] | UnsetType = UNSET
    recency: float | UnsetType = UNSET
    before: list[Fetched] | UnsetType = UNSET  # its context
    after: list[Fetched] | UnsetType = UNSET
    keyword: Json | UnsetType | None = UNSET  # the two legs of a hybrid query
    vector: Json | UnsetType | None = UNSET


def describe_hits(
    pipeline: Pipeline, weighting: Weighting, page: Hits, read_rows: ReadRows
) -> list[list[DescribedHit]]:
    """The hits of each of the weighting's queries."""
    query, budget = pipeline.query, pipeline.budget
    seqs, lengths, row_sizes = stored_values(pipeline.segments, page).tolist()
    rows = []
    if _FROM_STORE.isdisjoint(query.include):
        ids = pipeline.index.ids_of(page["doc_id"])
    else:
        rows = read_within_budget(seqs, row_sizes, read_rows, budget)
        ids = [row.id for row in rows]
    budget.spend_bytes(ENTRY_BYTES * len(ids) + sum(map(len, ids)))

    query_numbers = page["query"].tolist()
    scores = page["score"].tolist()
    ceilings = weighting.ceilings
    normalized_scores = map(normalized, scores, map(ceilings.__getitem__, query_numbers))
    starts = [bisect_left(query_numbers, number) for number in range(len(ceilings) + 1)]
    counts = [end - start for start, end in pairwise(starts)]
    first_rank = query.offset + 1
    hits = map(
        DescribedHit,
        chain.from_iterable([range(first_rank, first_rank + count) for count in counts]),
        ids,
        scores,
        repeat(None) if query.formula in BASELINES else normalized_scores,
        *stored_columns(rows, query.include, pipeline.layout),
        lengths,
        contributions(pipeline, weighting, page) if "contributions" in query.include else _LEFT_OUT,
        _highlights(pipeline, weighting, rows, query_numbers) if "highlights" in query.include else _LEFT_OUT,
    )
    return [list(islice(hits, count)) for count in counts]


def read_within_budget(
    seqs: list[int], row_sizes: list[int], read_rows: ReadRows, budget: Budget
) -> list[Row]:
    if sum(row_sizes) > _CHARACTERS_ON_EVENT_LOOP:
        keep_off_event_loop()
    budget.spend_bytes(sum(row_sizes))
    return list(read_rows(seqs))


def fetched(rows: Sequence[Row], layout: Layout, include: Sequence[str] = STORED_PARTS) -> list[Fetched]:
    return list(map(Fetched, [row.id for row in rows], *stored_columns(rows, include, layout)))


def shown_terms(pipeline: Pipeline, weighting: Weighting) -> list[str]:
    if pipeline.query.synonyms:
        return list(map(name_of, weighting.terms))
    return pipeline.layout.analyzer.shown(weighting.terms)


def stored_columns(rows: Sequence[Row], include: Sequence[str], layout: Layout) -> tuple[Iterable[Any], ...]:
    """The text, fields and metadata, if they were asked for. Stored JSON goes out as it is, unparsed."""
    return (
        [row.text for row in rows] if "text" in include else _LEFT_OUT,
        [Raw(row.fields) if layout.fields or row.fields != "{}" else UNSET for row in rows]
        if "fields" in include
        else _LEFT_OUT,
        [Raw(row.metadata) for row in rows] if "metadata" in include else _LEFT_OUT,
    )


def contributions(pipeline: Pipeline, weighting: Weighting, hits: Hits) -> list[list[Contribution]]:
    """For each hit, what each term that it holds adds to its score."""
    lists_per_query = len(weighting.terms) * len(pipeline.fields) // (len(weighting.scorer.query_starts) - 1)
    size = max(1, _LOOKUPS_AT_ONCE // max(1, lists_per_query))
    by_hit = []
    for first in range(0, len(hits), size):
        pipeline.budget.check_time()
        by_hit += _contributions(pipeline, weighting, hits[first : first + size])
    return by_hit


def _contributions(pipeline: Pipeline, weighting: Weighting, hits: Hits) -> list[list[Contribution]]:
    counts, tf_weights = explain(pipeline.segments, weighting.scorer, hits)
    pipeline.budget.spend_bytes(ENTRY_BYTES * len(tf_weights))
    hit_numbers, term_numbers, tfs, *tfs_by_field = counts.tolist()
    terms = map(shown_terms(pipeline, weighting).__getitem__, term_numbers)
    idfs = weighting.idfs[counts[TERM_ROW]].tolist()
    scores = (weighting.scorer.coefficients[counts[TERM_ROW]] * tf_weights).tolist()
    entries = list(map(Contribution, terms, tfs, idfs, tf_weights.tolist(), scores))
    if len(pipeline.fields) > 1:
        names = [field.name for field in pipeline.fields]
        for entry, *field_tfs in zip(entries, *tfs_by_field, strict=True):
            entry.tf_by_field = dict(zip(names, field_tfs, strict=True))
    by_hit: list[list[Contribution]] = [[] for _ in range(len(hits))]
    for number, entry in zip(hit_numbers, entries, strict=True):
        by_hit[number].append(entry)
    return by_hit


def _highlights(
    pipeline: Pipeline, weighting: Weighting, rows: list[Row], query_numbers: list[int]
) -> list[Json]:
    """For each row, the highlights of its fields under the terms of its own query."""
    analyzer, case_sensitive = pipeline.layout.analyzer, pipeline.query.case_sensitive
    phrases = [analyzer.phrase(text, case_sensitive) for text in pipeline.query.phrases]
    highlighter = Highlighter(phrases, analyzer, case_sensitive, pipeline.budget)
    coefficients = weighting.scorer.coefficients.clip(0).tolist()
    by_row: list[Json] = []
    for number, (start, end) in enumerate(pairwise(weighting.scorer.query_starts.tolist())):
        weights = dict(zip(weighting.terms[start:end], coefficients[start:end], strict=True))
        query_rows = list(compress(rows, map(number.__eq__, query_numbers)))
        found: list[Json] = [{} for _ in query_rows]
        for name, *_ in pipeline.fields:
            texts = [
                row.text if name == TEXT else json.decode(row.fields).get(name, "") for row in query_rows
            ]
            highlights = highlighter.highlight(texts, weights)
            for by_field, field_highlight in zip(found, highlights, strict=True):
                if field_highlight:
                    by_field[name] = field_highlight
        by_row += found
    return by_row
