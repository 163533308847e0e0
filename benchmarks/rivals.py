"""The peers, each on its fastest exact path: lower case, no stemming, no stop words, top 10, one thread."""

from collections.abc import Sequence
from pathlib import Path

import bm25s
import numpy as np
from pyterrier_pisa import PisaIndex, _pisathon

K1, B, TOP = 1.2, 0.75, 10
_WORDS = r"[^\W_]+"


class Pisa:
    """Timed below its public call, which wraps the results in pandas."""

    def __init__(self, texts: Sequence[str], folder: Path) -> None:
        index = PisaIndex(str(folder), text_field="text", stemmer="none", stops="none", threads=1)
        if not index.built():
            index.index({"docno": str(number), "text": text} for number, text in enumerate(texts))
        self._retriever = index.bm25(k1=K1, b=B, num_results=TOP, query_algorithm="block_max_maxscore")

    def search(self, queries: Sequence[str]) -> list[list[int]]:
        size = len(queries) * TOP
        owners, numbers = np.empty(size, np.int32), np.empty(size, object)
        found = _pisathon.retrieve(
            self._retriever._ctxt,
            "block_max_maxscore",
            list(enumerate(queries)),
            k=TOP,
            threads=1,
            query_weighted=0,
            pretokenised=False,
            result_qidxs=owners,
            result_docnos=numbers,
            result_ranks=np.empty(size, np.int32),
            result_scores=np.empty(size, np.float32),
        )
        hits: list[list[int]] = [[] for _ in queries]
        for owner, number in zip(owners[:found].tolist(), numbers, strict=False):
            hits[owner].append(int(number))
        return hits


class Bm25s:
    def __init__(self, texts: Sequence[str], folder: Path) -> None:
        if not folder.exists():
            index = bm25s.BM25(k1=K1, b=B, method="lucene", backend="numba")
            index.index(
                bm25s.tokenize(texts, token_pattern=_WORDS, stopwords=None, show_progress=False),
                show_progress=False,
            )
            index.save(folder)
        self._index = bm25s.BM25.load(folder)

    def search(self, queries: Sequence[str]) -> list[list[int]]:
        tokens = bm25s.tokenize(
            queries, token_pattern=_WORDS, stopwords=None, return_ids=False, show_progress=False
        )
        distinct = [list(dict.fromkeys(each)) for each in tokens]
        return self._index.retrieve(distinct, k=TOP, n_threads=1, show_progress=False).documents.tolist()
