"""`recency`: a factor for each document that falls with its age, and multiplies each of its contributions.

    factor = 1 - weight + weight x 0.5^(age / half life)

Pruning must allow for the highest factor that a document may have. One bound for all would be far too high
for the many old documents, and would let a great many of them through. So the allowed documents of each
segment are cut into *tiers* by age, and each tier is pruned by its own highest factor.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.documents import Json
from bm25_service.index.doc_ids import DocIds, segment_of
from bm25_service.index.metadata.building import build_metadata_index
from bm25_service.index.metadata.columns import Column, SegmentColumn
from bm25_service.index.metadata.dates import date_of, dated_ranges, mark_newest, newest_except
from bm25_service.index.metadata.keys import parse_date
from bm25_service.index.metadata.reader import Indexes, MetadataReader, segment_docs
from bm25_service.jit import Array, inline_step, kernel, signed, step

_SECONDS_PER_DAY = 86_400

# A tier may end after the newest 64th of a segment, and after its newest eighth. Whatever the half life, the
# newer tiers then hold enough good hits to give the next one a useful threshold. Each tier costs a further
# pass over the posting lists, so one is split off only if that lowers the bound on the rest by this ratio.
# No result depends on these numbers.
_TIER_SHARES = (64, 8)
_LEAST_GAIN = 1.3

_SMALLEST_BOUND = 1e-100  # thresholds are divided by a tier's bound, so it must not be 0


class Decay(NamedTuple):
    now: float  # in Unix seconds
    half_life_days: float
    weight: float


class Recency(NamedTuple):
    decay: Decay
    bounds: Array  # [segment]: those of the column of dates
    max_factors: Array  # [segment, tier]


class Tiers(NamedTuple):
    """Three arguments of the collector. numba would take far longer to pass a tuple that holds a list."""

    allowed: Array  # a bitmap for each tier, the newest first
    metadata: Indexes
    recency: Recency


class SegmentRecency(NamedTuple):
    decay: Decay
    dates: SegmentColumn
    max_factors: Array  # [tier]


class Ages:
    """One query's `recency`, applied to one index."""

    def __init__(self, metadata: MetadataReader, options: Json) -> None:
        now = parse_date(options["now"])
        assert now is not None
        self._decay = Decay(now.timestamp(), float(options["half_life_days"]), float(options["weight"]))
        self._dates = Column(metadata, options["key"])

    def factors(self, doc_ids: DocIds) -> Array:
        metadata = self._dates.reader
        contiguous = doc_ids.copy()  # for a column of hits, the kernel would be compiled again
        return _factors(self._decay, metadata.indexes, metadata.doc_bases, self._dates.bounds, contiguous)

    def tiers(self, allowed: Bitmap) -> Tiers:
        metadata, bounds = self._dates.reader, self._dates.bounds
        tiers, max_factors = _split_by_age(self._decay, metadata.indexes, metadata.doc_bases, bounds, allowed)
        return Tiers(tiers, metadata.indexes, Recency(self._decay, bounds, max_factors))


def one_tier(allowed: Bitmap) -> Tiers:
    """Return the tiers of a query without `recency`."""
    return Tiers(allowed[None], *_no_recency())


@cache
def _no_recency() -> tuple[Indexes, Recency]:
    """A weight of 0, and a single empty segment that stands in for any other."""
    nothing = MetadataReader([build_metadata_index([])], np.zeros(2, np.int64))
    return nothing.indexes, Recency(Decay(0.0, 1.0, 0.0), Column(nothing, "").bounds, np.ones((1, 1)))


@inline_step
def in_segment(metadata: Indexes, recency: Recency, segment: int) -> SegmentRecency:
    number = segment if recency.decay.weight else 0
    index = metadata[number]
    dates = SegmentColumn(index.keys, index.rows, recency.bounds[number])
    return SegmentRecency(recency.decay, dates, recency.max_factors[number])


@step
def factor_at(decay: Decay, date: float) -> float:
    age_in_days = max(0.0, decay.now - date) / _SECONDS_PER_DAY
    return float(1 - decay.weight + decay.weight * np.exp2(-age_in_days / decay.half_life_days))


@step
def decayed_score(recency: SegmentRecency, doc: int, coefficients: Array, tf_weights: Array) -> float:
    """Multiply each contribution and then add them up, so that they give the score bit for bit."""
    factor = factor_at(recency.decay, date_of(recency.dates, doc))
    score = 0.0
    for term in range(len(coefficients)):
        score += coefficients[term] * tf_weights[term] * factor
    return score


@kernel
def _factors(decay: Decay, indexes: Indexes, doc_bases: Array, bounds: Array, doc_ids: DocIds) -> Array:
    factors = np.empty(len(doc_ids))
    for place, doc_id in enumerate(doc_ids):
        segment = segment_of(doc_bases, doc_id)
        index = indexes[segment]
        dates = SegmentColumn(index.keys, index.rows, bounds[segment])
        factors[place] = factor_at(decay, date_of(dates, doc_id - doc_bases[segment]))
    return factors


@kernel
def _split_by_age(
    decay: Decay, indexes: Indexes, doc_bases: Array, bounds: Array, allowed: Bitmap
) -> tuple[Array, Array]:
    tiers = np.zeros((len(_TIER_SHARES) + 1, doc_bases[-1] >> 6), np.int64)
    max_factors = np.ones((len(indexes), len(tiers)))
    most_tiers = 1
    for segment, index in enumerate(indexes):
        ranges = dated_ranges(index, bounds[segment], segment_docs(allowed, doc_bases, segment))
        tier = 0
        newest = newest_except(index, ranges, signed(0))  # a literal would be compiled apart
        max_factors[segment, tier] = max(factor_at(decay, newest), _SMALLEST_BOUND)
        for share in _TIER_SHARES:
            count = (doc_bases[segment + 1] - doc_bases[segment]) // share
            bound = max(factor_at(decay, newest_except(index, ranges, count)), _SMALLEST_BOUND)
            if bound * _LEAST_GAIN <= max_factors[segment, tier]:
                mark_newest(index, ranges, count, segment_docs(tiers[tier], doc_bases, segment))
                tier += 1
                max_factors[segment, tier] = bound
        segment_docs(tiers[tier], doc_bases, segment)[:] = -1
        most_tiers = max(most_tiers, tier + 1)
    _share_out(allowed, tiers[:most_tiers])  # until now, each tier has included the newer ones
    return tiers[:most_tiers], max_factors


@step
def _share_out(allowed: Bitmap, tiers: Array) -> None:
    """Leave each tier with the allowed documents that the one before it lacks."""
    for tier in range(len(tiers) - 1, -1, -1):
        bitmaps.intersect(tiers[tier], allowed)
        if tier:
            for block in range(len(allowed)):
                tiers[tier, block] &= ~tiers[tier - 1, block]
