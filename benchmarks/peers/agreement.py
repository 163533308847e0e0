"""Whether a peer returns the documents that the service does."""

from collections.abc import Sequence

from benchmarks.peers.contender import Service
from benchmarks.peers.plan import CORPUS
from benchmarks.service import Connection
from bm25_service.documents import Json

CHECKED = 200  # queries of each kind
_TIES = 1000  # how far past the last place to look for its equals
_ROUNDING = 1e-6  # the peers score in 32 bits


class Reference:
    """The service's top k for some queries. A document that ties with the last one is just as right."""

    def __init__(self, service: Service, queries: Sequence[Json], k: int, corpus: str = CORPUS) -> None:
        connection = Connection(service.port)
        self._counts: list[int] = []
        self._right: list[set[str]] = []
        for query in queries:
            hits = connection.post(f"/{corpus}/query", {**query, "top_k": k + _TIES, "include": []})["hits"]
            last = hits[:k][-1]["score"] if hits else 0
            self._counts.append(len(hits[:k]))
            self._right.append({hit["id"] for hit in hits if hit["score"] >= last - _ROUNDING * abs(last)})

    def share(self, found: Sequence[Sequence[str]]) -> float:
        """Hits that are missing count against a peer as much as hits that are wrong."""
        same = sum(len(right.intersection(ids)) for right, ids in zip(self._right, found, strict=True))
        hits = sum(map(max, self._counts, map(len, found)))
        return same / hits if hits else 1.0


def as_pisa_scores(service: Service, texts: Sequence[str]) -> list[Json]:
    """PISA's IDF is `classic` with a floor near zero, so words that most passages hold count for nothing."""
    connection, queries = Connection(service.port), []
    for text in texts:
        query = {"query": text, "idf": "classic"}
        terms = connection.post(f"/{CORPUS}/query", {**query, "ids": []})["terms"]
        queries.append({**query, "term_weights": {each["term"]: 1e-6 for each in terms if each["idf"] < 0}})
    return queries
