"""Whether one ranking is better than another, or only looks so on these queries."""

from collections.abc import Sequence
from math import fsum, hypot
from statistics import NormalDist

# A wrong "improved" is stored as a corpus's defaults and harms every later query, while a missed gain only
# asks for more judgments. The folds of a cross-validation also share their training queries, so their gains
# agree more often than independent ones would, and p comes out too low. Hence 1% and not the usual 5%.
SIGNIFICANCE_LEVEL = 0.01


def p_value(gains: Sequence[float]) -> float:
    """The chance of so large a total gain, were each query's gain as likely to have been a loss.

    This is the one-sided paired randomization test, in its normal approximation: with random signs, the total
    has mean 0 and the sum of the squared gains as its variance. A few queries cannot pass it, however much
    they gain: at 1% it takes at least six.
    """
    deviation = hypot(*gains)
    return NormalDist().cdf(-fsum(gains) / deviation) if deviation else 1.0
