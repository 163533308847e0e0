"""A folder in two stores, an edit, and hybrid answers: `python -m examples.hybrid [QUESTION]`.

BM25_URL names the service and QDRANT_URL names Qdrant. Without the latter, Qdrant runs in this process.
It works on a copy of `examples/notes`, and removes its corpus and its collection at the end.
"""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from qdrant_client import QdrantClient

from bm25_service.client import DEFAULT_URL, LOCAL_KEY, Client
from examples.vector_store import Embed, VectorStore

NOTES = Path(__file__).parent / "notes"


def sync(folder: Path, vectors: VectorStore) -> None:
    """Bring the corpus up to date with the folder, and let the vector store follow."""
    changes = folder / "changes.jsonl"
    command = [sys.executable, "-m", "bm25_service.cli", "ingest", vectors.name, "notes", "--sync"]
    options = ["--passage-chars", "500", "--language", "english", "--ids", "uuid", "--changes", str(changes)]
    subprocess.run([*command, *options], cwd=folder, check=True)
    vectors.follow(changes)


def edit(notes: Path) -> None:
    """Rename one note and change its advice, and delete another."""
    errors = (notes / "errors.md").rename(notes / "error-codes.md")
    errors.write_text(errors.read_text().replace("Ask sales for a new one", "Renew it under Settings"))
    (notes / "billing.md").unlink()


def answer(question: str, bm25: Client, vectors: VectorStore) -> None:
    print(f"\n{question}\nscore  keyword  vector")
    for hit in bm25.hybrid(vectors.name, question, vectors.nearest(question), top_k=3)["hits"]:
        keyword, vector = (f"#{leg['rank']}" if leg else "-" for leg in (hit["keyword"], hit["vector"]))
        citation = f"{hit['metadata']['source']}:{hit['metadata']['line']}"
        print(f"{hit['score']:.3f}  {keyword:>7}  {vector:>6}  {citation}  {' '.join(hit['text'].split())}")
    print(flush=True)


def main(question: str, embed: Embed) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        shutil.copytree(NOTES, folder / "notes")
        bm25 = Client(os.getenv("BM25_URL", DEFAULT_URL), os.getenv("BM25_API_KEY") or LOCAL_KEY)
        stack.enter_context(bm25)
        qdrant = QdrantClient(os.getenv("QDRANT_URL", ":memory:"))
        vectors = VectorStore(qdrant, f"example-{uuid4().hex[:8]}", embed)
        stack.callback(qdrant.delete_collection, vectors.name)

        sync(folder, vectors)
        stack.callback(bm25.delete_corpus, vectors.name)
        answer(question, bm25, vectors)

        edit(folder / "notes")
        sync(folder, vectors)
        answer(question, bm25, vectors)


if __name__ == "__main__":
    from examples.minilm import MiniLM

    main(" ".join(sys.argv[1:]) or "cannot log in: E4012", MiniLM().embed)
