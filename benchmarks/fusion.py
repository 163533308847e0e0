"""`python -m benchmarks.fusion BEIR_DIR`. Needs the `examples` extra."""

import hashlib
import json
import tempfile
from pathlib import Path
from random import Random
from typing import get_args

import click
import numpy as np

from benchmarks.measuring import print_table
from bm25_service.cli.readers import ReadOptions, find_sources, read_rows
from bm25_service.cli.readers.judgments import read_judgments
from bm25_service.client import Client
from bm25_service.client.types import Fusion, Gain, Judgment, VectorHit
from bm25_service.features.relevance.metrics import NDCG
from examples.minilm import MiniLM
from tests.support.server import Server

CORPUS = "fusion"
CANDIDATES = 100


@click.command()
@click.argument("beir_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path(tempfile.gettempdir(), "bm25-benchmarks"),
    help="For the data folder, and for the embeddings, which later runs reuse.",
)
def main(beir_dir: Path, work: Path) -> None:
    """Print nDCG@10 for keywords, vectors, both fusions at their defaults, and the tuned fusion."""
    work.mkdir(parents=True, exist_ok=True)
    [source] = find_sources([str(beir_dir)], None)
    documents = [record.document for record in read_rows(source, ReadOptions())]
    judgments = [*read_judgments(beir_dir, "test", ReadOptions.encoding, ignore_identical_ids=False).values()]
    model = MiniLM()
    embeddings = cached_embeddings(model, [document["text"] for document in documents], work)

    with (
        tempfile.TemporaryDirectory(dir=work) as folder,
        Server(folder) as server,
        Client(server.url) as client,
    ):
        client.create_corpus(CORPUS, analyzer={"language": "english"})
        ids = client.add_documents(CORPUS, documents)["ids"]
        for judgment in judgments:
            cosines = embeddings @ model.embed(judgment["query"])
            nearest = np.argsort(-cosines)[:CANDIDATES]
            judgment["vector_hits"] = [VectorHit(id=ids[at], score=float(cosines[at])) for at in nearest]
        report(client, judgments)

        print("\nWith random vector hits:\n")
        random = Random(0)
        for judgment in judgments:
            drawn = random.sample(ids, CANDIDATES)
            judgment["vector_hits"] = [VectorHit(id=id, score=random.random()) for id in drawn]
        report(client, judgments)


def cached_embeddings(model: MiniLM, texts: list[str], work: Path) -> np.ndarray:
    file = work / f"minilm-{hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]}.npy"
    if not file.exists():
        np.save(file, model.embed_all(texts))
    return np.load(file)


def report(client: Client, judgments: list[Judgment]) -> None:
    fused = {fusion: client.evaluate(CORPUS, judgments, fusion=fusion) for fusion in get_args(Fusion)}
    default = fused["relative_score"]
    tuning = client.tune(CORPUS, judgments)
    print_table(
        ("Ranking", "nDCG@10", "Gain (95% interval)"),
        ("Keywords", f"{default['keyword'][NDCG]:.4f}", ""),
        ("Vectors", f"{default['vector'][NDCG]:.4f}", ""),
        *(
            (
                f"Hybrid, `{fusion}`",
                f"{each['metrics'][NDCG]:.4f}",
                shown(each["gain_over"]["keyword"], "keywords"),
            )
            for fusion, each in fused.items()
        ),
        ("Hybrid, tuned", f"{tuning['cross_validated']:.4f}", shown(tuning["gain"], "`relative_score`")),
    )
    print(tuning["note"], tuning["best"])


def shown(gain: Gain | None, rival: str) -> str:
    if not gain or gain["low"] is None:
        return "too few queries"
    return f"{gain['mean']:+.3f} over {rival} ({gain['low']:+.3f} to {gain['high']:+.3f})"


if __name__ == "__main__":
    main()
