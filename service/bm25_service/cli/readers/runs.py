"""A TREC run file: the hits that another system, such as a vector store, gave for each query."""

import math
from collections import defaultdict
from collections.abc import Collection
from heapq import nsmallest
from operator import itemgetter
from pathlib import Path

from bm25_service.cli.readers.records import Place, ReadError
from bm25_service.cli.readers.sources import Source
from bm25_service.client.types import VectorHit


def read_run(file: Path, encoding: str, queries: Collection[str], depth: int) -> dict[str, list[VectorHit]]:
    """The best `depth` hits of each of the queries that the file has. As in trec_eval, scores decide."""
    scored: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for number, line in enumerate(Source(str(file), "text", file).lines(encoding), start=1):
        if line.strip():
            query, document, score = _parse(line, Place(str(file), number))
            if query in queries:
                scored[query].append((-score, document))
    if not scored:
        raise ReadError(
            str(file), "has hits for none of the judged queries; its first column is the query id"
        )
    return {
        query: [VectorHit(id=id, score=-negated) for negated, id in nsmallest(depth, hits, itemgetter(0))]
        for query, hits in scored.items()
    }


def _parse(line: str, place: Place) -> tuple[str, str, float]:
    try:
        query, _, document, _, score, _ = line.split()
        if math.isfinite(float(score)):
            return query, document, float(score)
    except ValueError:
        pass
    raise ReadError(place, f"expected QUERY-ID Q0 DOCUMENT-ID RANK SCORE TAG, not {line.rstrip()[:100]!r}")
