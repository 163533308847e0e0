"""Hybrid search, with vectors from Qdrant: `python -m examples.hybrid [QUESTION]`.

BM25_URL names the service and QDRANT_URL names Qdrant. Without the latter, Qdrant runs in this process.
"""

import os
import sys

from qdrant_client import QdrantClient, models

from bm25_service.client import DEFAULT_URL, LOCAL_KEY, Client
from examples.minilm import DIMENSIONS, MiniLM

NAME = "hybrid-example"
TEXTS = [
    "Forgot your password? Choose a new one from the sign-in page.",
    "Error E4012 means that the licence key has expired.",
    "If you are locked out of your account, support can restore access.",
    "Error E4021 means that the disk is full.",
    "Invoices are sent on the first day of each month.",
]
question = " ".join(sys.argv[1:]) or "cannot log in: E4012"

model = MiniLM()
qdrant = QdrantClient(os.getenv("QDRANT_URL", ":memory:"))
bm25 = Client(os.getenv("BM25_URL", DEFAULT_URL), os.getenv("BM25_API_KEY") or LOCAL_KEY)

# Both stores get each text under the same id.
if not qdrant.collection_exists(NAME):
    qdrant.create_collection(NAME, models.VectorParams(size=DIMENSIONS, distance=models.Distance.COSINE))
qdrant.upsert(NAME, models.Batch(ids=list(range(len(TEXTS))), vectors=model.embed_all(TEXTS).tolist()))
bm25.get_or_create_corpus(NAME, analyzer={"language": "english"})
bm25.add_documents(NAME, ({"id": id, "text": text} for id, text in enumerate(TEXTS)))

points = qdrant.query_points(NAME, model.embed(question), limit=100).points
result = bm25.hybrid(NAME, question, [{"id": point.id, "score": point.score} for point in points], top_k=3)

print("score  keyword  vector")
for hit in result["hits"]:
    keyword, vector = (f"#{leg['rank']}" if leg else "-" for leg in (hit["keyword"], hit["vector"]))
    print(f"{hit['score']:.3f}  {keyword:>7}  {vector:>6}  {hit['text']}")
