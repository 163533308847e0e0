"""A whole answer: its hits, terms, statistics and settings."""

from collections.abc import Sequence
from itertools import chain, pairwise

import msgspec

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.budget import Budget
from bm25_service.documents import TEXT, Json
from bm25_service.jit import Array
from bm25_service.search.pipeline import Pipeline, Plan
from bm25_service.search.query.clauses import ParsedText
from bm25_service.search.query.synonyms import Group
from bm25_service.search.results.context import add_context
from bm25_service.search.results.facets import count_facets
from bm25_service.search.results.hits import ENTRY_BYTES, DescribedHit, ReadRows, describe_hits, shown_terms
from bm25_service.search.scoring.explanation import field_lengths
from bm25_service.search.scoring.hits import Hits
from bm25_service.search.scoring.weighting import Weighting


class DescribedTerm(msgspec.Struct, gc=False):
    term: str
    df: int
    idf: float
    weight: float
    source: str | msgspec.UnsetType = msgspec.field(default=msgspec.UNSET, name="from")
    synonyms: list[str] | msgspec.UnsetType = msgspec.UNSET


def describe(pipeline: Pipeline, plan: Plan, page: Hits, read_rows: ReadRows) -> list[Json]:
    """An answer for each of the plan's texts."""
    weighting = plan.weighting
    pipeline.budget.spend_bytes(ENTRY_BYTES * len(weighting.terms))
    shown = shown_terms(pipeline, weighting)
    terms = list(
        map(DescribedTerm, shown, weighting.dfs.tolist(), weighting.idfs.tolist(), weighting.weights)
    )
    if pipeline.query.synonyms or weighting.ceiling_factors is not None:
        _add_origins(terms, plan.texts, weighting, pipeline.budget)
    statistics = pipeline.weigher.statistics
    stats: Json = {"documents": statistics.documents, "avgdl": statistics.average_lengths[0]}
    params = pipeline.query.params()
    params["fields"] = params["fields"] or [field.name for field in pipeline.fields]
    hits_by_text = (
        describe_hits(pipeline, weighting, page, read_rows) if len(page) else [[] for _ in plan.texts]
    )
    described = list(chain.from_iterable(hits_by_text))
    if len(pipeline.fields) > 1 or pipeline.fields[0].name != TEXT:
        stats["avgdl_by_field"] = {
            name: statistics.average_lengths[number] for name, number, _ in pipeline.fields
        }
        _add_field_lengths(pipeline, described, page)
    if plan.ages:
        _apply_recency(described, plan.ages.factors(page["doc_id"]))
    if pipeline.query.context:
        add_context(pipeline, described, page, pipeline.query.context, read_rows)
    term_ranges = pairwise(weighting.scorer.query_starts.tolist())
    return [
        {"hits": hits, "terms": terms[start:end], "dropped": text.dropped, "stats": stats, "params": params}
        for text, hits, (start, end) in zip(plan.texts, hits_by_text, term_ranges, strict=True)
    ]


def describe_all_hits(pipeline: Pipeline, all_hits: Bitmap) -> Json:
    """The `total` and the `facets`, as far as they were asked for."""
    query = pipeline.query
    described: Json = {"total": bitmaps.size(all_hits)} if query.count else {}
    if query.facets:
        described["facets"] = count_facets(
            pipeline.index, all_hits, query.facets, query.facet_size, pipeline.budget
        )
    return described


def _add_field_lengths(pipeline: Pipeline, described: Sequence[DescribedHit], page: Hits) -> None:
    names = [field.name for field in pipeline.fields]
    lengths = field_lengths(pipeline.segments, page, pipeline.weigher.field_numbers)
    for hit, by_field in zip(described, lengths.tolist(), strict=True):
        hit.length_by_field = dict(zip(names, by_field, strict=True))


def _apply_recency(described: Sequence[DescribedHit], factors: Array) -> None:
    """The hits' scores already have their factors, and their contributions now get them in the same way."""
    for hit, factor in zip(described, factors.tolist(), strict=True):
        hit.recency = factor
        for contribution in hit.contributions or ():
            contribution.score *= factor


def _add_origins(
    described: Sequence[DescribedTerm], texts: Sequence[ParsedText], weighting: Weighting, budget: Budget
) -> None:
    """Show the word that each repair stands for, and the members of each group of synonyms."""
    for text, (start, end) in zip(texts, pairwise(weighting.scorer.query_starts.tolist()), strict=True):
        for entry, term in zip(described[start:end], weighting.terms[start:end], strict=True):
            if term in text.repairs:
                entry.source = text.repairs[term].typed
            if isinstance(term, Group):
                budget.spend_bytes(sum(map(len, term.members)))
                entry.synonyms = term.members
