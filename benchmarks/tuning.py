"""`python -m benchmarks.tuning BEIR_DIR`: a whole tuning, beside just its k1 and b grid with bm25s."""

import sys
import tempfile
import time
from pathlib import Path

import bm25s

from benchmarks.measuring import print_table
from benchmarks.service import cpu_time
from bm25_service.analysis.analyzer import Analyzer
from tests.support.judged import Judged
from tests.support.server import Server


def main(collection: Path) -> None:
    judged = Judged(collection)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        corpus = judged.load(server, "c", "english")
        before = cpu_time(server)
        result = corpus.post("tune", judgments=judged.judgments())
        ours = cpu_time(server) - before

    # bm25s gets its tokens for free, and computes no metric.
    terms, numbers = Analyzer("english").terms, dict[str, int]()
    documents = [
        [numbers.setdefault(term, len(numbers)) for term in terms(text)] for text in judged.texts.values()
    ]
    queries, before = list(map(terms, judged.queries.values())), time.process_time()
    for point in result["grid"]:
        index = bm25s.BM25(k1=point["k1"], b=point["b"])
        index.index((documents, dict(numbers)), show_progress=False)
        index.retrieve(queries, k=10, show_progress=False)
    theirs = time.process_time() - before
    print_table(
        ("Baseline", "Cross-validated", "CPU", "bm25s, the grid alone"),
        (
            f"{result['baseline']:.3f}",
            f"{result['cross_validated']:.3f}",
            f"{ours:.1f} s",
            f"{theirs:.0f} s, {theirs / ours:.0f}x",
        ),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
