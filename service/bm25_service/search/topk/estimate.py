"""Estimate the score that a long list of hits will end at, from the documents seen so far.

For a top 100, the heap's threshold rises slowly, and most of the documents that are scored early are pushed
out again later. But if the best documents lie anywhere, a tenth of the corpus holds about ten of them. The
27th best of that tenth is then nearly sure to be under the final threshold, and far above the heap's.
Pruning by it spares most of that work.

An estimate is always checked. If the last hit ends up under it, as it may where the best documents come
first, the collector searches again without one.
"""

from bm25_service.jit import step
from bm25_service.search.scoring.hits import Hits

# How many of the best documents a share of the corpus holds is binomial. The rank to estimate by lies this
# many standard deviations above the mean, which alone makes an estimate too high about once in 160 times.
_DEVIATIONS = 2.5

# Further ranks of safety. They make a wrong estimate much rarer, and keep a top 10 from estimating at all:
# there a second search would cost more than estimates save.
_MARGIN = 10

_BISECTIONS = 8  # they find the score to within 1/256 of the range, which is as fine as a bound's byte


@step
def safe_rank(top_k: int, share_seen: float) -> int:
    """A rank among the documents seen so far that is unlikely to be among the `top_k` of all."""
    expected = top_k * share_seen
    deviation = (expected * (1 - share_seen)) ** 0.5
    return min(top_k, int(expected + _DEVIATIONS * deviation) + _MARGIN)


@step
def score_at(heap: Hits, rank: int, least: float) -> float:
    """A little under the score at a rank, but no less than `least`. Bisection spares sorting the heap."""
    low = high = least
    for hit in heap:
        high = max(high, hit.score)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        reaching = 0
        for hit in heap:
            reaching += hit.score >= middle
        if reaching >= rank:
            low = middle
        else:
            high = middle
    return low
