"""The BM25 formula and its variants.

    score     = the sum, over the query's terms in their order, of weight x idf x tf_weight
    idf       = ln(1 + (N - df + 0.5) / (df + 0.5))
    tf_weight = tf x (k1 + 1) / (tf + k1 x norm)
    norm      = 1 - b + b x length / avgdl

`scorer.score_document` puts these together for one document.

BM25 and BM25F: Robertson and Zaragoza, "The Probabilistic Relevance Framework: BM25 and Beyond", 2009.
BM25+: Lv and Zhai, "Lower-Bounding Term Frequency Normalization", 2011.
BM25L: Lv and Zhai, "When Documents Are Very Long, BM25 Fails!", 2011.
"""

from math import log
from typing import NamedTuple

from bm25_service.jit import step
from bm25_service.search.query.options import BASELINES

LUCENE, CLASSIC, ATIRE, UNIFORM = range(4)  # the last is for the formula `tf`
IDF_VARIANTS = {"lucene": LUCENE, "classic": CLASSIC, "atire": ATIRE}


class Saturation(NamedTuple):
    """How tf_weight levels off as tf grows."""

    applies: bool  # False for the baselines
    k1: float
    bm25l_delta: float
    bm25_plus_delta: float

    @classmethod
    def of(cls, formula: str, k1: float, delta: float) -> "Saturation":
        return cls(
            formula not in BASELINES,
            float(k1),
            bm25l_delta=float(delta if formula == "bm25l" else 0),
            bm25_plus_delta=float(delta if formula == "bm25+" else 0),
        )

    @property
    def limit(self) -> float:
        """What tf_weight approaches as tf grows."""
        return self.k1 + 1 + self.bm25_plus_delta


@step
def idf(variant: int, documents: int, df: int) -> float:
    if variant == LUCENE:
        return log(1 + (documents - df + 0.5) / (df + 0.5))
    if variant == CLASSIC:
        return log((documents - df + 0.5) / (df + 0.5))
    if variant == ATIRE:
        return log(documents / df) if df else 0.0
    return 1.0


@step
def length_norm(b: float, relative_length: float) -> float:
    """`relative_length` is the field's length over its average."""
    return 1 - b + b * relative_length


@step
def tf_weight(saturation: Saturation, tf: float, norm: float) -> float:
    """For a term that the document holds. BM25F passes its sum of tf/norm over the fields, and norm 1.

    Pruning relies on two properties, so a new formula must have them too. The weight rises with tf/norm.
    And it is concave and never negative, so the weight of a sum is at most the sum of the weights, which
    lets each field be bounded by itself.
    """
    if not saturation.applies:
        return tf
    tf += saturation.bm25l_delta * norm
    return tf * (saturation.k1 + 1) / (tf + saturation.k1 * norm) + saturation.bm25_plus_delta


def normalized(score: float, ceiling: float) -> float:
    """A score as a share of the most that its query could give."""
    if score <= 0:
        return 0.0
    return score / ceiling if score < ceiling else 1.0
