"""`python -m benchmarks.fusion BEIR_DIR`. Needs the `examples` extra."""

import hashlib
import json
import math
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean

import click
import numpy as np

from benchmarks.measuring import print_table
from bm25_service.cli.readers import ReadOptions, find_sources, read
from bm25_service.cli.readers.judgments import read_judgments
from bm25_service.client import Client
from bm25_service.client.types import VectorHit
from examples.minilm import MiniLM
from tests.support.server import Server

CORPUS = "fusion"
CANDIDATES = 100
DEPTH = 10
RESAMPLES = 10_000


@click.command()
@click.argument("beir_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path(tempfile.gettempdir(), "bm25-benchmarks"),
    help="For the data folder, and for the embeddings, which later runs reuse.",
)
def main(beir_dir: Path, work: Path) -> None:
    """Print nDCG@10 for keywords, vectors and both fusions, each with its default settings."""
    work.mkdir(parents=True, exist_ok=True)
    [source] = find_sources([str(beir_dir)], None)
    documents = [record.document for record in read(source, ReadOptions(), lambda _: None)]
    judgments = read_judgments(beir_dir, "test", ReadOptions.encoding, ignore_identical_ids=False)
    model = MiniLM()
    embeddings = cached_embeddings(model, [document["text"] for document in documents], work)

    scores: dict[str, list[float]] = defaultdict(list)
    with (
        tempfile.TemporaryDirectory(dir=work) as folder,
        Server(folder) as server,
        Client(server.url) as client,
    ):
        client.create_corpus(CORPUS, analyzer={"language": "english"})
        ids = client.add_documents(CORPUS, documents)["ids"]
        for judgment in judgments.values():
            cosines = embeddings @ model.embed(judgment["query"])
            nearest = [
                VectorHit(id=ids[at], score=float(cosines[at])) for at in np.argsort(-cosines)[:CANDIDATES]
            ]
            for name, ranking in rankings(client, judgment["query"], nearest).items():
                scores[name].append(ndcg(ranking, judgment["relevant"]))

    better_leg = max(scores["Keywords"], scores["Vectors"], key=fmean)
    print_table(
        ("Ranking", "nDCG@10", "Over the better leg (95% interval)"),
        *((name, f"{fmean(each):.4f}", gain(each, better_leg)) for name, each in scores.items()),
    )


def cached_embeddings(model: MiniLM, texts: list[str], work: Path) -> np.ndarray:
    file = work / f"minilm-{hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]}.npy"
    if not file.exists():
        np.save(file, model.embed_all(texts))
    return np.load(file)


def rankings(client: Client, query: str, nearest: list[VectorHit]) -> dict[str, list[str]]:
    hits = {
        "Keywords": client.query(CORPUS, query, top_k=DEPTH, include=[])["hits"],
        "Vectors": nearest[:DEPTH],
    }
    for fusion in ("relative_score", "rrf"):
        hits[f"Hybrid, `{fusion}`"] = client.hybrid(
            CORPUS, query, nearest, fusion=fusion, top_k=DEPTH, include=[]
        )["hits"]
    return {name: [hit["id"] for hit in found] for name, found in hits.items()}


def ndcg(ranking: list[str], grades: Mapping[str, int]) -> float:
    """As trec_eval defines it. The service's `evaluate` cannot judge a ranking that needs vectors."""

    def dcg(gains: Iterable[int]) -> float:
        return sum(max(gain, 0) / math.log2(rank + 1) for rank, gain in enumerate(gains, start=1))

    ideal = dcg(sorted(grades.values(), reverse=True)[:DEPTH])
    return dcg(grades.get(id, 0) for id in ranking) / ideal if ideal else 0


def gain(scores: list[float], baseline: list[float]) -> str:
    """The mean difference, with an interval from a paired bootstrap over the queries."""
    if scores is baseline:
        return ""
    differences = np.subtract(scores, baseline)
    means = np.random.default_rng(0).choice(differences, (RESAMPLES, len(differences))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{differences.mean():+.3f} ({low:+.3f} to {high:+.3f})"


if __name__ == "__main__":
    main()
