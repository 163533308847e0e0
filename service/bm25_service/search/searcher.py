"""Answers a query in the API's shape: hits with their documents and contributions, terms, statistics."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import msgspec

from bm25_service.config import Config
from bm25_service.index.layout import Layout
from bm25_service.jit import Array
from bm25_service.model import TEXT, Json, Row
from bm25_service.search.collection import Collection
from bm25_service.search.explanation import explain, identify
from bm25_service.search.formulas import BASELINES
from bm25_service.search.highlights import highlight
from bm25_service.search.query import Query
from bm25_service.search.ranking import Ranking, normalized, rank


class Documents(Protocol):
    """The documents behind a collection, as of the same moment."""

    def seqs_of(self, ids: Sequence[str]) -> list[int]: ...

    def rows(self, seqs: Sequence[int]) -> list[Row]: ...


@dataclass(slots=True)
class Searcher:
    collection: Collection
    documents: Documents
    layout: Layout
    defaults: Mapping[str, Any]
    config: Config

    def search(self, request: Mapping[str, Any]) -> Json:
        started = time.perf_counter()
        query = Query.resolve(request, self.defaults, self.layout)
        chosen = None if query.ids is None else self.collection.bitmap_of(self.documents.seqs_of(query.ids))
        ranking = rank(self.collection, self.layout, query, self.config, chosen)
        terms = zip(ranking.weights.items(), ranking.frequencies, ranking.idfs, strict=True)
        result: Json = {
            "hits": self._hits(query, ranking),
            "terms": [
                {"term": term, "df": df, "idf": idf, "weight": weight} for (term, weight), df, idf in terms
            ],
            "stats": {"documents": ranking.statistics.documents, "avgdl": ranking.statistics.averages[0]},
            "params": _params(query, ranking),
        }
        if query.count:
            result["total"] = ranking.total
        result["took_ms"] = round(1000 * (time.perf_counter() - started), 3)
        return result

    def present(self, row: Row, include: Sequence[str], into: Json) -> Json:
        """Add the parts of a document that were asked for. Stored JSON goes out as it is, unparsed."""
        if "text" in include:
            into["text"] = row.text
        if "fields" in include and (self.layout.fields or row.fields != "{}"):
            into["fields"] = msgspec.Raw(row.fields)
        if "metadata" in include:
            into["metadata"] = msgspec.Raw(row.metadata)
        return into

    def _hits(self, query: Query, ranking: Ranking) -> list[Json]:
        parts = self.collection.parts(query.case_sensitive)
        table = identify(parts, ranking.hits)
        seqs, lengths, _ = table.tolist()
        rows, hits = self.documents.rows(seqs), []
        ceiling = None if query.formula in BASELINES else ranking.ceiling
        for place, (row, score, length) in enumerate(
            zip(rows, ranking.hits["score"].tolist(), lengths, strict=True), query.offset + 1
        ):
            share = None if ceiling is None else normalized(score, ceiling)
            hit = self.present(
                row, query.include, {"rank": place, "id": row.id, "score": score, "normalized_score": share}
            )
            hit["length"] = length
            hits.append(hit)
        if "contributions" in query.include:
            _add_contributions(hits, ranking, *explain(parts, ranking.scorer, ranking.hits, table[2]))
        if "highlights" in query.include:
            self._add_highlights(hits, rows, query, ranking)
        return hits

    def _add_highlights(self, hits: list[Json], rows: list[Row], query: Query, ranking: Ranking) -> None:
        gains = dict(zip(ranking.weights, ranking.scorer.coefficients.clip(0).tolist(), strict=True))
        for hit in hits:
            hit["highlights"] = {}
        for name, *_ in ranking.fields:
            texts = [
                row.text if name == TEXT else msgspec.json.decode(row.fields).get(name, "") for row in rows
            ]
            for hit, found in zip(
                hits, highlight(texts, gains, self.layout.analyzer, query.case_sensitive), strict=True
            ):
                if found:
                    hit["highlights"][name] = found


def _add_contributions(hits: list[Json], ranking: Ranking, counts: Array, tf_weights: Array) -> None:
    terms, idfs, coefficients = list(ranking.weights), ranking.idfs, ranking.scorer.coefficients.tolist()
    owners, numbers, tfs, *by_field = counts.tolist()
    contributions = [
        {
            "term": terms[term],
            "tf": tf,
            "idf": idfs[term],
            "tf_weight": weight,
            "score": coefficients[term] * weight,
        }
        for term, tf, weight in zip(numbers, tfs, tf_weights.tolist(), strict=True)
    ]
    if len(ranking.fields) > 1:
        names = [field.name for field in ranking.fields]
        for contribution, *own in zip(contributions, *by_field, strict=True):
            contribution["tf_by_field"] = dict(zip(names, own, strict=True))
    for hit in hits:
        hit["contributions"] = []
    for owner, contribution in zip(owners, contributions, strict=True):
        hits[owner]["contributions"].append(contribution)


def _params(query: Query, ranking: Ranking) -> Json:
    """The settings that were used, in the form that a request gives them."""
    return {
        "k1": query.k1,
        "b": query.b,
        "idf": query.idf,
        "case_sensitive": query.case_sensitive,
        "formula": query.formula,
        "delta": query.delta,
        "count_repeats": query.count_repeats,
        "term_weights": query.term_weights,
        "stopwords": query.stopwords,
        "fields": query.fields or [field.name for field in ranking.fields],
        "field_b": query.field_b,
        "operator": query.operator,
        "minimum_match": query.minimum_match,
        "statistics": query.statistics,
        "min_normalized_score": query.min_normalized_score,
        "top_k": query.top_k,
        "offset": query.offset,
    }
