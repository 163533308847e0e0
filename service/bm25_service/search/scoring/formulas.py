"""The scoring rule. A document's score is the sum, in query order, of weight x idf x tf_weight.

BM25 and BM25F: Robertson and Zaragoza, "The Probabilistic Relevance Framework: BM25 and Beyond", 2009.
BM25+: Lv and Zhai, "Lower-Bounding Term Frequency Normalization", 2011.
BM25L: Lv and Zhai, "When Documents Are Very Long, BM25 Fails!", 2011.
"""

from math import log
from typing import NamedTuple

from bm25_service.jit import step

IDFS = ("lucene", "classic", "atire")
LUCENE, CLASSIC, ATIRE, UNIFORM = range(4)  # the last is for the formula `tf`

BASELINES = ("tfidf", "tf")  # raw counts: no saturation and no length normalisation
FORMULAS = ("bm25", "bm25+", "bm25l", *BASELINES)
DEFAULT_DELTA = {"bm25+": 1.0, "bm25l": 0.5}


class Saturation(NamedTuple):
    """How tf_weight follows tf."""

    saturates: bool
    k1: float
    shift: float  # BM25L's delta
    bm25_plus_delta: float  # BM25+'s delta

    @classmethod
    def of(cls, formula: str, k1: float, delta: float) -> "Saturation":
        return cls(
            formula not in BASELINES,
            float(k1),
            shift=float(delta if formula == "bm25l" else 0),
            bm25_plus_delta=float(delta if formula == "bm25+" else 0),
        )

    @property
    def limit(self) -> float:
        """What tf_weight approaches as tf grows."""
        return self.k1 + 1 + self.bm25_plus_delta


@step
def idf(variant: int, documents: int, n: int) -> float:
    """For a term that n of the documents hold."""
    if variant == LUCENE:
        return log(1 + (documents - n + 0.5) / (n + 0.5))
    if variant == CLASSIC:
        return log((documents - n + 0.5) / (n + 0.5))
    if variant == ATIRE:
        return log(documents / n) if n else 0.0
    return 1.0


@step
def length_norm(b: float, relative_length: float) -> float:
    """`relative_length` is the field's length over its average."""
    return 1 - b + b * relative_length


@step
def tf_weight(saturation: Saturation, tf: float, norm: float) -> float:
    """For a term that the document holds. BM25F passes its sum of tf/norm over the fields, and norm 1.

    It is concave and never negative, so the weight of a sum is at most the sum of the weights. Pruning
    relies on that to bound each field by itself.
    """
    if not saturation.saturates:
        return tf
    tf += saturation.shift * norm
    return tf * (saturation.k1 + 1) / (tf + saturation.k1 * norm) + saturation.bm25_plus_delta
