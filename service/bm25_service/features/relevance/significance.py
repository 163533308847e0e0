"""Whether one ranking is better than another, or only looks so on these queries."""

from collections.abc import Sequence
from math import fsum, hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

from bm25_service.jit import Array

# A wrong "improved" is stored as a corpus's defaults and harms every later query, while a missed gain only
# asks for more judgments. The folds of a cross-validation also share their training queries, so their gains
# agree more often than independent ones would, and p comes out too low. Hence 1% and not the usual 5%.
SIGNIFICANCE_LEVEL = 0.01
# Fewer queries say next to nothing about their own spread, and `_t_quantile` would be too small for them.
_FEWEST_FOR_INTERVAL = 5


class Gain(NamedTuple):
    """A mean difference in a metric, and its 95% confidence interval."""

    mean: float
    low: float | None = None
    high: float | None = None


def mean_gain(gains: Array, queries: Sequence[Sequence[int]]) -> Gain:
    """The mean of the judgments' gains, with a paired t interval. `queries` lists each query's judgments.

    The copies of a query are one observation, so repeating a judgment does not narrow the interval: the
    standard error is the cluster-robust one. A judgment that belongs to no query cannot gain or lose.
    """
    mean = fsum(gains) / len(gains)
    count = len(queries)
    if count < _FEWEST_FOR_INTERVAL:
        return Gain(mean)
    typical = fsum(gains) / sum(map(len, queries))
    deviations = [fsum(gains[list(copies)]) - typical * len(copies) for copies in queries]
    standard_error = sqrt(count / (count - 1)) * hypot(*deviations) / len(gains)
    margin = _t_quantile(count - 1) * standard_error
    return Gain(mean, max(-1.0, mean - margin), min(1.0, mean + margin))


def _t_quantile(freedom: int) -> float:
    """The 97.5% quantile of Student's t, by its Cornish-Fisher expansion. From 4 degrees it is within 2%."""
    z = NormalDist().inv_cdf(0.975)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def p_value(gains: Sequence[float]) -> float:
    """The chance of so large a total gain, were each query's gain as likely to have been a loss.

    This is the one-sided paired randomization test, in its normal approximation: with random signs, the total
    has mean 0 and the sum of the squared gains as its variance. A few queries cannot pass it, however much
    they gain: at 1% it takes at least six.
    """
    deviation = hypot(*gains)
    return NormalDist().cdf(-fsum(gains) / deviation) if deviation else 1.0
