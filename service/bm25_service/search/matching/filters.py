"""Which documents pass a filter on their metadata."""

from functools import reduce

import numpy as np

from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.budget import Budget, keep_off_event_loop
from bm25_service.documents import Json
from bm25_service.index.index_reader import IndexReader
from bm25_service.index.metadata.keys import END
from bm25_service.search.query.conditions import (
    All,
    AnyOf,
    Condition,
    Contains,
    InRanges,
    Not,
    compile_filter,
)

_RANGES_AT_ONCE = 256  # between two looks at the clock; each takes two binary searches in each segment


def passing(index: IndexReader, filter: Json | None, budget: Budget) -> Bitmap:
    """The live documents that pass."""
    if not filter:
        return index.live
    return _evaluate(compile_filter(filter), index, budget) & index.live


def _evaluate(condition: Condition, index: IndexReader, budget: Budget) -> Bitmap:
    budget.check_time()
    match condition:
        case InRanges(ranges) if len(ranges) > _RANGES_AT_ONCE:
            starts = range(0, len(ranges), _RANGES_AT_ONCE)
            return _evaluate(
                AnyOf([InRanges(ranges[at : at + _RANGES_AT_ONCE]) for at in starts]), index, budget
            )
        case InRanges(ranges):
            return index.metadata.find(ranges)
        case Contains(prefix, needle):
            keep_off_event_loop()  # it reads every value under the key
            return index.metadata.find([(prefix, prefix + END)], needle)
        case Not(inner):
            return ~_evaluate(inner, index, budget)
        case All([]):
            return index.live
        case All(conditions):
            return reduce(np.bitwise_and, (_evaluate(each, index, budget) for each in conditions))
        case AnyOf(conditions):
            return reduce(np.bitwise_or, (_evaluate(each, index, budget) for each in conditions))
