"""Guess the score that a long list of hits will end at, from the documents seen so far.

If the best documents lie anywhere, then a tenth of a corpus holds about ten of its best hundred, and its
thirtieth best is nearly sure to miss them. Pruning by that score spares most of the work on hits that would
only be pushed out again. A guess is always checked: if the last hit ends up under it, as it may where the
best documents come first, the search is done again without one.
"""

from bm25_service.jit import Array, step

_DEVIATIONS = 2.5
_SPARE = 10  # so that a short list, where a second search would cost more than guessing saves, never guesses


@step
def safe_rank(size: int, share: float) -> int:
    """A rank within this share of the documents that is unlikely to be among the best `size` of all."""
    expected = size * share
    return min(size, int(expected + _DEVIATIONS * (expected * (1 - share)) ** 0.5) + _SPARE)


@step
def score_at(best: Array, rank: int, least: float) -> float:
    """A little under the score at a rank, but no less than `least`. The hits need not be in order."""
    low, high = least, least
    for hit in best:
        high = max(high, hit.score)
    for _ in range(8):
        middle, above = (low + high) / 2, 0
        for hit in best:
            above += hit.score >= middle
        low, high = (middle, high) if above >= rank else (low, middle)
    return low
