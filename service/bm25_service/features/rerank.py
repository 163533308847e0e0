"""Order given texts by BM25, with a corpus's settings and statistics if one is named."""

from collections.abc import Mapping, Sequence
from typing import Any

from bm25_service.budget import Budget
from bm25_service.config import Config
from bm25_service.documents import TEXT, Json
from bm25_service.index.index_reader import IndexReader, LiveSegment
from bm25_service.index.layout import Layout
from bm25_service.index.segment import build_for_terms
from bm25_service.search.matching.terms import look_up
from bm25_service.search.pipeline import Eligible, Pipeline, normalized
from bm25_service.search.query.clauses import parse_texts
from bm25_service.search.query.options import Query
from bm25_service.search.results.hits import contributions
from bm25_service.search.scoring.explanation import seqs_and_lengths
from bm25_service.search.scoring.formulas import BASELINES
from bm25_service.search.searcher import Searcher


def rerank(
    text: str, texts: Sequence[str], count: int, corpus: Searcher | None, config: Config
) -> list[Json]:
    layout = Layout(analyzer=corpus.layout.analyzer) if corpus else Layout()
    defaults = corpus.defaults if corpus else {}
    request = _for_one_field(text, defaults)
    query = Query.resolve(request, defaults, layout)
    (terms,) = parse_texts([text], query, layout.analyzer, config.limits)
    given = IndexReader(
        [
            LiveSegment.whole(
                build_for_terms(texts, list(terms.weights), layout.analyzer, query.case_sensitive)
            )
        ]
    )
    pipeline = Pipeline(given, layout, query, config, Budget(config.limits))
    if corpus and corpus.index.statistics.averages[0]:
        # The corpus's IDFs and average length, applied to the given texts' postings.
        weighting = corpus.pipeline(request).weigh(terms)
        weighting = weighting._replace(
            scorer=weighting.scorer._replace(words=look_up(pipeline.segments, list(terms.weights)))
        )
    else:
        weighting = pipeline.weigh(terms)
    hits = pipeline.best(weighting.scorer, Eligible(given.live, unmatched_too=True), count)
    (ceiling,) = weighting.ceilings
    indexes, _ = seqs_and_lengths(pipeline.segments, hits)
    return [
        {"index": index, "relevance_score": normalized(score, ceiling), "contributions": own}
        for index, score, own in zip(
            indexes.tolist(),
            hits["score"].tolist(),
            contributions(pipeline, weighting, hits),
            strict=True,
        )
    ]


def _for_one_field(text: str, defaults: Mapping[str, Any]) -> Json:
    """A request that overrides those of a corpus's defaults which cannot apply to bare texts."""
    request: Json = {"query": text, "fields": [TEXT], "field_b": {}, "min_normalized_score": 0}
    if TEXT in defaults.get("field_b", {}):
        request["b"] = defaults["field_b"][TEXT]
    if defaults.get("formula") in BASELINES:  # they have no normalized score
        request["formula"] = "bm25"
    return request
