"""A ranking in the API's shape: hits with their documents and contributions, terms, statistics, settings."""

from collections.abc import Callable, Iterable, Sequence

import msgspec

from bm25_service.index.layout import Layout
from bm25_service.jit import Array
from bm25_service.model import TEXT, Json, Row
from bm25_service.search.explanation import explain, identify
from bm25_service.search.formulas import BASELINES
from bm25_service.search.highlights import highlight
from bm25_service.search.ranking import Ranker, Weighting, normalized

_ENTRY_BYTES = 128  # about what a hit or a contribution adds to an answer, text aside

ReadRows = Callable[[Sequence[int]], Iterable[Row]]  # by seq, as of the same moment as the collection


def present(row: Row, include: Sequence[str], layout: Layout, into: Json) -> Json:
    """Add the parts of a document that were asked for. Stored JSON goes out as it is, unparsed."""
    if "text" in include:
        into["text"] = row.text
    if "fields" in include and (layout.fields or row.fields != "{}"):
        into["fields"] = msgspec.Raw(row.fields)
    if "metadata" in include:
        into["metadata"] = msgspec.Raw(row.metadata)
    return into


def describe_hits(ranker: Ranker, weighting: Weighting, page: Array, read_rows: ReadRows) -> list[Json]:
    include, ceiling = ranker.query.include, None if ranker.query.formula in BASELINES else weighting.ceiling
    seqs, lengths = identify(ranker.parts, page).tolist()
    carries_text = any(part != "contributions" for part in include)
    hits, rows = [], []
    for rank, (row, score, length) in enumerate(
        zip(read_rows(seqs), page["score"].tolist(), lengths, strict=True), ranker.query.offset + 1
    ):
        share = None if ceiling is None else normalized(score, ceiling)
        hit = present(
            row,
            include,
            ranker.layout,
            {"rank": rank, "id": row.id, "score": score, "normalized_score": share},
        )
        hit["length"] = length
        hits.append(hit)
        if "highlights" in include:
            rows.append(row)
        ranker.budget.spend_bytes(_ENTRY_BYTES + (row.size if carries_text else 0))
    if "contributions" in include:
        for hit, own in zip(hits, contributions(ranker, weighting, page), strict=True):
            hit["contributions"] = own
    if "highlights" in include:
        _add_highlights(hits, rows, ranker, weighting)
    return hits


def contributions(ranker: Ranker, weighting: Weighting, hits: Array) -> list[list[Json]]:
    counts, tf_weights = explain(ranker.parts, weighting.scorer, hits)
    ranker.budget.spend_bytes(_ENTRY_BYTES * len(tf_weights))
    terms = list(weighting.weights)
    idfs = weighting.idfs
    coefficients = weighting.scorer.coefficients.tolist()
    owners, numbers, tfs, *by_field = counts.tolist()
    entries = [
        {
            "term": terms[term],
            "tf": tf,
            "idf": idfs[term],
            "tf_weight": weight,
            "score": coefficients[term] * weight,
        }
        for term, tf, weight in zip(numbers, tfs, tf_weights.tolist(), strict=True)
    ]
    if len(ranker.fields) > 1:
        names = [field.name for field in ranker.fields]
        for entry, *own in zip(entries, *by_field, strict=True):
            entry["tf_by_field"] = dict(zip(names, own, strict=True))
    by_hit: list[list[Json]] = [[] for _ in range(len(hits))]
    for owner, entry in zip(owners, entries, strict=True):
        by_hit[owner].append(entry)
    return by_hit


def describe_query(ranker: Ranker, weighting: Weighting) -> Json:
    query = ranker.query
    terms = zip(weighting.weights.items(), weighting.frequencies, weighting.idfs, strict=True)
    return {
        "terms": [
            {"term": term, "df": df, "idf": idf, "weight": weight} for (term, weight), df, idf in terms
        ],
        "stats": {"documents": ranker.statistics.documents, "avgdl": ranker.statistics.averages[0]},
        "params": {  # in the form that a request gives them
            "k1": query.k1,
            "b": query.b,
            "idf": query.idf,
            "case_sensitive": query.case_sensitive,
            "formula": query.formula,
            "delta": query.delta,
            "count_repeats": query.count_repeats,
            "term_weights": query.term_weights,
            "stopwords": query.stopwords,
            "fields": query.fields or [field.name for field in ranker.fields],
            "field_b": query.field_b,
            "operator": query.operator,
            "minimum_match": query.minimum_match,
            "statistics": query.statistics,
            "feedback": query.feedback,
            "min_normalized_score": query.min_normalized_score,
            "top_k": query.top_k,
            "offset": query.offset,
        },
    }


def _add_highlights(hits: list[Json], rows: list[Row], ranker: Ranker, weighting: Weighting) -> None:
    gains = dict(zip(weighting.weights, weighting.scorer.coefficients.clip(0).tolist(), strict=True))
    for hit in hits:
        hit["highlights"] = {}
    for name, *_ in ranker.fields:
        texts = [row.text if name == TEXT else msgspec.json.decode(row.fields).get(name, "") for row in rows]
        found = highlight(texts, gains, ranker.layout.analyzer, ranker.query.case_sensitive, ranker.budget)
        for hit, own in zip(hits, found, strict=True):
            if own:
                hit["highlights"][name] = own
