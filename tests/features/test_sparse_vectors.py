import zlib
from random import Random

import pytest

from tests.support import generators
from tests.support.api import flaws


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"case_sensitive": True, "k1": 2, "b": 0.3},
        {"fields": ["title^2", "text"], "formula": "bm25+", "count_repeats": True},
    ],
)
def test_dot_products_are_the_scores(api, name, options):
    random, corpus = Random(1), api.create(name, fields=["title"])
    ids = corpus.add(*(generators.document(random, str(id)) for id in range(40)))["ids"][::-1]
    text = "the cat The the 北京 w3 unknown"
    (query,) = corpus.post("vectors", queries=[text], **options)["vectors"]
    weights = dict(zip(query["indices"], query["values"], strict=True))
    products = [
        sum(
            weights.get(index, 0) * value
            for index, value in zip(each["indices"], each["values"], strict=True)
        )
        for each in corpus.post("vectors", ids=ids, **options)["vectors"]
    ]
    scores = {hit["id"]: hit["score"] for hit in corpus.query(text, ids=ids, **options)["hits"]}
    assert products == pytest.approx([scores[id] for id in ids])


def test_an_index_is_the_terms_crc_and_occurs_once(corpus):
    corpus.put(a="plumless buckeroo")  # their CRCs are equal
    assert corpus.post("vectors", ids=["a"])["vectors"] == [
        {"indices": [zlib.crc32(b"plumless")], "values": [2]}
    ]


def test_it_needs_known_ids_or_queries(corpus):
    assert corpus.call("vectors", {"ids": ["unknown"]}).json()["code"] == "document_not_found"
    assert flaws(corpus.call("vectors", {}))
