import pytest
from qdrant_client import QdrantClient, models

TEXTS = ["reset the password", "reset reset reset the router and wait", "password rules", "off the topic"]


@pytest.mark.parametrize("options", [{}, {"k1": 2, "b": 0.3, "idf": "atire"}])
def test_sparse_vectors_give_the_services_scores(client, corpus, options):
    ids = corpus.add(*({"id": id, "text": text} for id, text in enumerate(TEXTS)))["ids"]
    vectors = client.document_vectors(corpus.name, ids, **options)
    qdrant = QdrantClient(":memory:")
    qdrant.create_collection("c", sparse_vectors_config={"bm25": models.SparseVectorParams()})
    qdrant.upsert("c", [models.PointStruct(id=id, vector={"bm25": each}) for id, each in enumerate(vectors)])

    [query] = client.query_vectors(corpus.name, ["reset my password"], **options)
    points = qdrant.query_points("c", models.SparseVector(**query), using="bm25").points
    hits = client.query(corpus.name, "reset my password", **options)["hits"]
    assert len(hits) == 3
    scores = {hit["id"]: hit["score"] for hit in hits}
    assert {str(point.id): point.score for point in points} == pytest.approx(scores, rel=1e-6)  # float32
