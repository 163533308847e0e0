"""The CPU that a query costs each server when one `requests` session sends one at a time, as a RAG app does.

A server is then idle between two queries, and its caches are cold, so a query costs more than under wrk.
"""

from collections.abc import Sequence
from random import Random

import requests

from benchmarks.peers.contender import Contender, Search
from benchmarks.peers.figures import ONE_CALLER
from benchmarks.peers.plan import Plan
from benchmarks.peers.querying import plain_searches
from benchmarks.variations import with_typo
from bm25_service.search.query.stopword_lists import LISTS

_QUERIES = 400
_STOPWORDS = frozenset(LISTS["english"].words.split())


def searches_by_kind(plan: Plan) -> dict[str, list[Search]]:
    random = Random(1)
    web = plain_searches(plan)[:_QUERIES]
    short = [Search(_few_words(search.text, random)) for search in web]
    kinds = {
        "web": web,
        "explained": [search._replace(explain=True) for search in web],
        "any": short,
        "and": [search._replace(all_words=True) for search in short],
        "phrase": [search._replace(phrase=search.text) for search in short],
        "count": [search._replace(count=True) for search in web],
        "top 100": [search._replace(top_k=100) for search in web],
        "typos": [Search(with_typo(search.text, random), typos=True) for search in web],
        "facets": [search._replace(facet="source") for search in web],
        "groups": [search._replace(group_by="tenant") for search in web],
    }
    return {ONE_CALLER + kind: searches for kind, searches in kinds.items()}


def send_singly(server: Contender, searches: Sequence[Search]) -> None:
    with requests.Session() as session:
        session.trust_env = False
        for path, body in map(server.search, searches):
            session.post(f"http://127.0.0.1:{server.port}{path}", json=body).raise_for_status()


def _few_words(question: str, random: Random) -> str:
    """Two or three neighbours among the words that are no stop words."""
    words = [word for word in question.split() if word not in _STOPWORDS] or question.split()
    count = random.choice([2, 3])
    start = random.randint(0, max(0, len(words) - count))
    return " ".join(words[start : start + count])
