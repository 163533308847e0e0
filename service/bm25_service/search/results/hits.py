"""Hits in the API's shape. They are built a column at a time, which spares a loop in Python for each key."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any

from msgspec import UNSET, Raw, Struct, UnsetType, json

from bm25_service.documents import TEXT, Json, Row
from bm25_service.index.layout import Layout
from bm25_service.jit import Array
from bm25_service.search.pipeline import Pipeline, Weighting, normalized
from bm25_service.search.results.highlights import highlight
from bm25_service.search.scoring.explanation import explain, seqs_and_lengths
from bm25_service.search.scoring.formulas import BASELINES

ENTRY_BYTES = 128  # about what a hit, a term or a contribution adds to an answer, text aside
_FROM_STORE = frozenset(("text", "fields", "metadata", "highlights"))
_LEFT_OUT = repeat(UNSET)

ReadRows = Callable[[Sequence[int]], Iterable[Row]]  # by seq, as of the same moment as the collection


class Contribution(Struct, gc=False):
    term: str
    tf: int
    idf: float
    tf_weight: float
    score: float
    tf_by_field: dict[str, int] | UnsetType = UNSET


class Hit(Struct, gc=False):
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
    keyword: Json | UnsetType | None = UNSET  # the two legs of a hybrid query
    vector: Json | UnsetType | None = UNSET


def describe_hits(
    pipeline: Pipeline, weighting: Weighting, page: Array, read_rows: ReadRows
) -> list[list[Hit]]:
    """The hits of each of the weighting's queries."""
    query, budget, ceilings = pipeline.query, pipeline.budget, weighting.ceilings
    (seqs, lengths), rows = seqs_and_lengths(pipeline.segments, page).tolist(), []
    if _FROM_STORE.isdisjoint(query.include):
        ids = pipeline.index.ids_of(page["doc_id"])
    else:
        for row in read_rows(seqs):
            budget.spend_bytes(row.size)
            rows.append(row)
        ids = [row.id for row in rows]
    budget.spend_bytes(ENTRY_BYTES * len(ids) + sum(map(len, ids)))

    owners, scores = page["query"].tolist(), page["score"].tolist()
    hits = map(
        Hit,
        repeat(query.offset + 1),
        ids,
        scores,
        repeat(None)
        if query.formula in BASELINES
        else map(normalized, scores, map(ceilings.__getitem__, owners)),
        *stored_columns(rows, query.include, pipeline.layout),
        lengths,
        contributions(pipeline, weighting, page) if "contributions" in query.include else _LEFT_OUT,
        _highlights(pipeline, weighting, rows) if "highlights" in query.include else _LEFT_OUT,
    )
    by_query: list[list[Hit]] = [[] for _ in ceilings]
    for owner, hit in zip(owners, hits, strict=True):
        hit.rank += len(by_query[owner])
        by_query[owner].append(hit)
    return by_query


def stored_columns(rows: Sequence[Row], include: Sequence[str], layout: Layout) -> tuple[Iterable[Any], ...]:
    """The text, fields and metadata, if they were asked for. Stored JSON goes out as it is, unparsed."""
    return (
        [row.text for row in rows] if "text" in include else _LEFT_OUT,
        [Raw(row.fields) if layout.fields or row.fields != "{}" else UNSET for row in rows]
        if "fields" in include
        else _LEFT_OUT,
        [Raw(row.metadata) for row in rows] if "metadata" in include else _LEFT_OUT,
    )


def contributions(pipeline: Pipeline, weighting: Weighting, hits: Array) -> list[list[Contribution]]:
    counts, weights = explain(pipeline.segments, weighting.scorer, hits)
    pipeline.budget.spend_bytes(ENTRY_BYTES * len(weights))
    owners, numbers, tfs, *by_field = counts.tolist()
    terms, idfs = map(weighting.terms.__getitem__, numbers), weighting.idfs[counts[1]].tolist()
    scores = (weighting.scorer.coefficients[counts[1]] * weights).tolist()
    entries = list(map(Contribution, terms, tfs, idfs, weights.tolist(), scores))
    if len(pipeline.fields) > 1:
        names = [field.name for field in pipeline.fields]
        for entry, *own in zip(entries, *by_field, strict=True):
            entry.tf_by_field = dict(zip(names, own, strict=True))
    by_hit: list[list[Contribution]] = [[] for _ in range(len(hits))]
    for owner, entry in zip(owners, entries, strict=True):
        by_hit[owner].append(entry)
    return by_hit


def _highlights(pipeline: Pipeline, weighting: Weighting, rows: list[Row]) -> list[Json]:
    gains = dict(zip(weighting.terms, weighting.scorer.coefficients.clip(0).tolist(), strict=True))
    analyzer, case_sensitive = pipeline.layout.analyzer, pipeline.query.case_sensitive
    phrases = [analyzer.phrase(text, case_sensitive).words for text in pipeline.query.phrases]
    by_row: list[Json] = [{} for _ in rows]
    for name, *_ in pipeline.fields:
        texts = [row.text if name == TEXT else json.decode(row.fields).get(name, "") for row in rows]
        found = highlight(texts, gains, phrases, analyzer, case_sensitive, pipeline.budget)
        for by_field, own in zip(by_row, found, strict=True):
            if own:
                by_field[name] = own
    return by_row
