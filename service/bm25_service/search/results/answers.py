"""A whole answer: its hits, terms, statistics and settings."""

from itertools import pairwise

import msgspec

from bm25_service.documents import Json
from bm25_service.search.pipeline import Pipeline, Plan
from bm25_service.search.results.hits import ENTRY_BYTES, ReadRows, describe_hits
from bm25_service.search.scoring.hits import Hits


class DescribedTerm(msgspec.Struct, gc=False):
    term: str
    df: int
    idf: float
    weight: float


def describe(pipeline: Pipeline, plan: Plan, page: Hits, read_rows: ReadRows) -> list[Json]:
    """An answer for each of the plan's texts."""
    weighting = plan.weighting
    pipeline.budget.spend_bytes(ENTRY_BYTES * len(weighting.terms))
    shown = pipeline.layout.analyzer.shown(weighting.terms)
    terms = list(
        map(DescribedTerm, shown, weighting.dfs.tolist(), weighting.idfs.tolist(), weighting.weights)
    )
    statistics = pipeline.weigher.statistics
    stats = {"documents": statistics.documents, "avgdl": statistics.average_lengths[0]}
    params = pipeline.query.params()
    params["fields"] = params["fields"] or [field.name for field in pipeline.fields]
    hits_by_text = describe_hits(pipeline, weighting, page, read_rows)
    term_ranges = pairwise(weighting.scorer.query_starts.tolist())
    return [
        {"hits": hits, "terms": terms[start:end], "dropped": text.dropped, "stats": stats, "params": params}
        for text, hits, (start, end) in zip(plan.texts, hits_by_text, term_ranges, strict=True)
    ]
