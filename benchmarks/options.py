"""What each query option costs the server, against a plain query."""

import re
import tempfile
from pathlib import Path
from random import Random

from benchmarks.inputs import Inputs
from benchmarks.measuring import cpu_seconds, print_table
from benchmarks.service import Connection, posting, querying, wait_until_merged
from benchmarks.variations import MEDIAN_YEAR, two_words, with_places_and_dates, with_titles
from bm25_service.documents import Json
from bm25_service.search.query.options import INCLUDES
from tests.support.server import Server
from tests.support.typos import with_typo

_HALF = {"year": {"$gte": MEDIAN_YEAR}}
_RECENCY = {"key": "updated", "now": "2027-01-01"}
_ABSENT_PHRASE = "the of a to the of"
_IN_DEFAULTS = "5,000 groups of `synonyms` in `defaults`"
_CORPORA = {"BM25F, `title^2`": "titled", _IN_DEFAULTS: "synonyms"}


def run(inputs: Inputs) -> None:
    with tempfile.TemporaryDirectory(dir=inputs.work) as folder, Server(Path(folder)) as server:
        connection = Connection(server)
        connection.post("", {"name": "plain"})
        connection.load("plain", with_places_and_dates(inputs))
        connection.post("", {"name": "titled", "fields": ["title"]})
        connection.load("titled", with_titles(inputs))
        connection.post("", {"name": "synonyms", "defaults": {"synonyms": _synonyms(inputs.queries())}})
        connection.load("synonyms", inputs.lines())
        wait_until_merged(server)
        compare(server, inputs.queries())


def compare(server: Server, queries: list[str]) -> None:
    random, count = Random(1), Connection(server).post("/plain/query", {"query": ""})["stats"]["documents"]

    def each(**options: object) -> list[Json]:
        return [{"query": text, **options} for text in queries]

    requests = {
        "Plain": each(),
        "Case-sensitive": each(case_sensitive=True),
        "A filter that keeps 1%": each(filter={"tenant": "t7"}),
        "A filter that keeps 50%": each(filter=_HALF),
        "`and`": each(operator="and"),
        "`minimum_match` 3": each(minimum_match=3),
        "BM25+": each(formula="bm25+"),
        "Highlights": each(include=INCLUDES),
        "`count`": each(count=True),
        "`facets` on 14 sources": each(facets=["source"]),
        "`facets` on 100 tenants": each(facets=["tenant"]),
        "`facets` on a key that differs in every passage": each(facets=["updated"])[:100],
        "`group_by` tenant": each(group_by="tenant"),
        "`group_by` source, with more places than groups": each(group_by="source", top_k=20),
        "`context`": each(context={"by": "file"}),
        "`recency`": each(recency=_RECENCY),
        "`recency` of weight 1": each(recency=_RECENCY | {"weight": 1}),
        "`recency` of weight 1, on old passages alone": each(
            recency=_RECENCY | {"weight": 1}, filter={"year": {"$lt": MEDIAN_YEAR}}
        )[:100],
        "`classic` IDF": each(idf="classic"),
        "BM25F, `title^2`": each(fields=["title^2", "text"]),
        "`statistics: filter`, 1%": each(filter={"tenant": "t7"}, statistics="filter"),
        "`statistics: filter`, 50%": each(filter=_HALF, statistics="filter"),
        "`typos`, with no typo": each(typos=True),
        "`typos`, with one typo": [{"query": with_typo(text, random), "typos": True} for text in queries],
        "Two of the query's words as a synonym": [
            {"query": text, "synonyms": [[two_words(text, random), "synonym"]]} for text in queries
        ],
        _IN_DEFAULTS: each(),
        "A phrase of two of the query's words": [
            {"query": text, "phrases": [two_words(text, random)]} for text in queries
        ],
        "A phrase of common words that occurs nowhere": each(phrases=[_ABSENT_PHRASE])[:100],
    }
    assert not Connection(server).post("/plain/query", {"query": "the", "phrases": [_ABSENT_PHRASE]})["hits"]
    runs = {name: querying(server, _CORPORA.get(name, "plain"), bodies) for name, bodies in requests.items()}
    name = "`hybrid` with 100 vector hits"
    requests[name] = [{"query": text, "vector_hits": _vector_hits(random, count)} for text in queries]
    runs[name] = posting(server, "/v1/corpora/plain/hybrid", requests[name])
    costs = {name: seconds / len(requests[name]) for name, seconds in cpu_seconds(runs).items()}
    print_table(
        ("Query", "Server CPU", "Against plain"),
        *((name, f"{1e6 * cost:,.0f} us", f"{cost / costs['Plain']:.2f}x") for name, cost in costs.items()),
    )


def _synonyms(queries: list[str]) -> list[list[str]]:
    """Fifty groups pair words of the queries. The rest are made up, since most of a list is rarely met."""
    words = Random(1).sample(sorted(set(re.findall(r"[a-z]{5,}", " ".join(queries)))), 100)
    met = [words[first : first + 2] for first in range(0, len(words), 2)]
    return met + [[f"word{n}", f"abbreviation{n}", f"long{n} name"] for n in range(5000 - len(met))]


def _vector_hits(random: Random, passages: int) -> list[Json]:
    return [{"id": f"p{random.randrange(passages)}", "score": random.random()} for _ in range(100)]
