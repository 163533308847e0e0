"""Ranking metrics as trec_eval defines them. A grade of 1 or more is relevant, and is its own gain."""

from collections.abc import Sequence
from math import log2

NDCG = "ndcg@10"
CUTOFF = 10  # of nDCG and MRR
DEPTH = 1000
_DISCOUNTS = [1 / log2(rank + 1) for rank in range(1, CUTOFF + 1)]


def dcg(grades: Sequence[int]) -> float:
    return sum([grade * discount for grade, discount in zip(grades, _DISCOUNTS, strict=False)])


def ndcg(found: Sequence[int], ideal: Sequence[int]) -> float:
    """`found` has the grade at each rank, and `ideal` those of all relevant documents, highest first."""
    return dcg(found) / dcg(ideal) if ideal else 0.0


def measure(found: Sequence[int], ideal: Sequence[int]) -> dict[str, float]:
    ranks, relevant = [rank for rank, grade in enumerate(found[:DEPTH], 1) if grade], max(1, len(ideal))
    return {
        NDCG: ndcg(found, ideal),
        "mrr@10": 1 / ranks[0] if ranks and ranks[0] <= CUTOFF else 0.0,
        "recall@100": sum(rank <= 100 for rank in ranks) / relevant,
        "map": sum(count / rank for count, rank in enumerate(ranks, 1)) / relevant,
    }
