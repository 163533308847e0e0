import zlib
from random import Random

import pytest

from tests.support import generators
from tests.support.api import flaws


def dot(query, document):
    weights = dict(zip(query["indices"], query["values"], strict=True))
    return sum(weights.get(index, 0) * value for index, value in zip(*document.values(), strict=True))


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
    products = [dot(query, each) for each in corpus.post("vectors", ids=ids, **options)["vectors"]]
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


def test_a_word_with_two_stems_finds_the_same_documents_and_never_scores_more(api, name):
    corpus = api.create(name, analyzer={"language": "portuguese", "fold_accents": True, "identifiers": True})
    texts = {"same": "informação", "plural": "informações", "plain": "informacao", "other": "Wi-Fi"}
    corpus.put(**texts)
    documents = corpus.post("vectors", ids=list(texts))["vectors"]
    for text, shares in (("informação", [1, 0.5, 0.5, 0]), ("informacao wifi", [1, 0, 1, 1])):
        (query,) = corpus.post("vectors", queries=[text])["vectors"]
        scores = {hit["id"]: hit["score"] for hit in corpus.query(text)["hits"]}
        assert [id in scores for id in texts] == list(map(bool, shares))
        assert [dot(query, each) for each in documents] == pytest.approx(
            [share * scores.get(id, 0) for id, share in zip(texts, shares, strict=True)]
        )
