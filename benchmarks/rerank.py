"""Reranking 100 passages over HTTP, beside libraries that build and query an index in process."""

import re
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import bm25s
from rank_bm25 import BM25Okapi

from benchmarks.inputs import Inputs
from benchmarks.measuring import cpu_seconds, here, print_table
from benchmarks.service import posting
from tests.support.server import Server

_WORD = re.compile(r"[^\W_]+")
Task = tuple[str, list[str]]


def run(inputs: Inputs) -> None:
    passages = (passage["text"] for passage in inputs.passages())
    tasks = [(query, list(islice(passages, 100))) for query in inputs.queries()[:400]]
    with tempfile.TemporaryDirectory(dir=inputs.work) as folder, Server(Path(folder)) as server:
        seconds = cpu_seconds(
            {
                "`/v2/rerank`, the server": posting(
                    server, "/v2/rerank", [{"query": query, "documents": texts} for query, texts in tasks]
                ),
                "rank-bm25": here(partial(_rank_bm25, tasks)),
                "bm25s": here(partial(_bm25s, tasks)),
            }
        )
    ours = next(iter(seconds.values()))
    print_table(
        ("100 passages", "CPU", "Against the service"),
        *(
            (name, f"{1e6 * spent / len(tasks):,.0f} us", f"{spent / ours:.2f}x")
            for name, spent in seconds.items()
        ),
    )


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _rank_bm25(tasks: list[Task]) -> None:
    for query, texts in tasks:
        BM25Okapi(list(map(_words, texts))).get_scores(_words(query)).argsort()


def _bm25s(tasks: list[Task]) -> None:
    for query, texts in tasks:
        index = bm25s.BM25()
        index.index(list(map(_words, texts)), show_progress=False)
        index.get_scores(_words(query)).argsort()
