from statistics import stdev

import numpy as np
import pytest

from bm25_service.features.relevance.significance import mean_gain


@pytest.mark.parametrize(("count", "t"), [(5, 2.776), (30, 2.045)])
def test_an_interval_is_students_and_copies_of_a_query_do_not_narrow_it(count, t):
    gains = np.random.default_rng(0).uniform(-0.2, 0.3, count)
    once = mean_gain(gains, [[query] for query in range(count)])
    assert once.high - once.mean == pytest.approx(t * stdev(gains) / count**0.5, rel=0.02)
    assert once.mean - once.low == pytest.approx(once.high - once.mean)
    twice = mean_gain(np.tile(gains, 2), [[query, count + query] for query in range(count)])
    assert twice == pytest.approx(once)
    assert mean_gain(gains[:4], [[0], [1], [2], [3]]).low is None
