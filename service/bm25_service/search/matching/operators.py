"""Operators, phrases and exclusions: they narrow the documents that may be hits, and never score."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.budget import Budget
from bm25_service.index.segment_reader import SegmentReader
from bm25_service.jit import Array
from bm25_service.search.matching.phrases import NO_PHRASES, Phrases
from bm25_service.search.matching.terms import (
    Clauses,
    each_alone,
    holding_all,
    holding_at_least,
    look_up,
    look_up_clauses,
)
from bm25_service.search.query.clauses import ParsedText
from bm25_service.search.query.options import Query


def apply_operator(
    allowed: Array, query: Query, segments: Sequence[SegmentReader], terms: ParsedText, fields: Array
) -> Array:
    if query.operator == "or" and query.minimum_match == 1:
        return allowed
    clauses = look_up_clauses(segments, terms.clauses)
    if query.operator == "and":
        holders = _holding_all_in_one_field(segments, clauses, fields, len(allowed))
    elif query.operator == "and_cross":
        holders = holding_all(segments, clauses, fields, len(allowed))
    else:
        least = min(query.minimum_match, len(clauses.clause_starts))
        holders = holding_at_least(segments, clauses, fields, least, len(allowed))
    holders &= allowed
    return holders


def apply_phrases(
    allowed: Array,
    query: Query,
    segments: Sequence[SegmentReader],
    analyzer: Analyzer,
    fields: Array,
    budget: Budget,
) -> tuple[Array, Phrases]:
    """Narrow as far as the posting lists can tell, and return the phrases that need a look at the tokens."""
    undecided = []
    for texts, wanted in ((query.phrases, True), (query.exclude, False)):
        for text in texts:
            budget.check_time()
            phrase = analyzer.phrase(text, query.case_sensitive)
            if not phrase.words:
                continue
            needed = look_up(segments, phrase.words + phrase.suffixed)
            suspects = _holding_all_in_one_field(segments, each_alone(needed), fields, len(allowed))
            words = needed[: len(phrase.words)]
            if wanted:
                allowed = allowed & suspects
            elif len(words) == 1:
                allowed = allowed & ~suspects
            if len(words) > 1:
                undecided.append((words, suspects, wanted))
    if not undecided:
        return allowed, NO_PHRASES
    all_words, all_suspects, all_wanted = zip(*undecided, strict=True)
    starts = np.array([0, *map(len, all_words)]).cumsum()
    return allowed, Phrases(np.concatenate(all_words), starts, np.array(all_suspects), np.array(all_wanted))


def _holding_all_in_one_field(
    segments: Sequence[SegmentReader], clauses: Clauses, fields: Array, size: int
) -> Array:
    return reduce(np.bitwise_or, (holding_all(segments, clauses, field, size) for field in fields[:, None]))
