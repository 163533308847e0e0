"""The strings of a segment, and the ids that its tokens and posting lists know them by.

Terms and forms share one range of ids, in which a term is followed by its forms. Its *main* form, the most
frequent one, comes first. A term with a single form shares its id with that form.

    id        0     1     2     3     4     5     6     7
    is_term   1     0     0     0     1     0     0     1
    forms           the   The   THE         of    Of    quark
    terms     the                     of                quark

Frequent terms come first, since a small id takes fewer bytes in the tokens.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.arrays import bitmaps
from bm25_service.arrays.bitmaps import Bitmap
from bm25_service.arrays.lines import TAB
from bm25_service.arrays.string_lookup import StringLookup, build_lookup
from bm25_service.arrays.string_order import sorted_ids
from bm25_service.arrays.string_table import ABSENT, StringTable, intern, reordered, select
from bm25_service.jit import Array, frozen, kernel, step
from bm25_service.jit.intrinsics import trailing_zeros

_FORMS_AT_ONCE = 1 << 15  # stemming makes Python objects of them, which take ten times their size
_ZERO = ord("0")


class Dictionary(NamedTuple):
    """Strings in sorted order, each with an id. A string with several ids is repeated."""

    strings: StringLookup
    ids: Array


class Vocabulary(NamedTuple):
    is_term: Bitmap  # of ids. The id after the last is set too, so that every term's forms have an end.
    forms: StringTable  # by id; empty for a term with several forms
    spans: Array  # by id: the parts that a whole spans, or 0. It is empty if the analyzer makes no wholes.
    terms: Dictionary  # a term with two stems is there under both
    words: Dictionary  # folded but not stemmed. Without a language, they are the terms.


class Numbering(NamedTuple):
    """What the building of a segment needs to know of the ids."""

    new_ids: Array  # for each form of the given table
    term_ids: Array  # in rising order, and the id after the last
    counts: Array  # by id: how many tokens are of that term or form


def build_vocabulary(forms: StringTable, counts: Array, analyzer: Analyzer) -> tuple[Vocabulary, Numbering]:
    """`counts` says how often each form occurs. One that never does leaves no trace."""
    used = np.flatnonzero(counts)
    term_of_form, terms = intern(_folded(forms, used, analyzer.fold), len(used))
    term_counts = np.bincount(term_of_form, counts[used], terms.size)
    # Logarithms order the terms well enough, and numpy sorts single bytes in linear time.
    by_frequency = np.argsort((255 - 7 * np.log2(term_counts)).astype(np.uint8), kind="stable")
    term_ids, form_ids, counts_by_id = _number(by_frequency, term_of_form, counts[used])

    old_ids = np.full(len(counts_by_id), ABSENT)
    old_ids[form_ids] = used
    numbered_forms = reordered(forms, old_ids)
    new_ids = np.empty(forms.size, np.uint32)
    new_ids[used] = form_ids
    rising_term_ids = np.append(term_ids[by_frequency], len(counts_by_id))

    by_term = by_word = _dictionary(*_split_stems(terms, term_ids))
    if analyzer.language:
        by_word = _dictionary(StringTable.of(_folded(forms, used, analyzer.unstemmed)), form_ids)
    vocabulary = Vocabulary(
        frozen(bitmaps.from_members(rising_term_ids, bitmaps.block_count(len(counts_by_id) + 1))),
        numbered_forms,
        frozen(_spans(numbered_forms) if analyzer.has_wholes else np.empty(0, np.uint8)),
        by_term,
        by_word,
    )
    return vocabulary, Numbering(new_ids, rising_term_ids, counts_by_id)


@step
def is_main_form(is_term: Bitmap, id: int) -> bool:
    """Whether this is the first form of a term that has several."""
    return not bitmaps.has(is_term, id) and bool(bitmaps.has(is_term, id - 1))


@step
def end_of_forms(is_term: Bitmap, id: int) -> int:
    """The id after the last form that a term or form stands for."""
    end = id + 1
    if bitmaps.has(is_term, id):
        while not is_term[end >> 6] >> (end & 63):
            end = (end | 63) + 1
        end += trailing_zeros(is_term[end >> 6] >> (end & 63))
    return end


def _folded(forms: StringTable, ids: Array, fold: Callable[[str], str]) -> bytes:
    pieces = (ids[first : first + _FORMS_AT_ONCE] for first in range(0, len(ids), _FORMS_AT_ONCE))
    return b"".join([fold(select(forms, piece).decode()).encode() for piece in pieces])


def _split_stems(terms: StringTable, ids: Array) -> tuple[StringTable, Array]:
    """A string for each stem of each term, with that term's id."""
    tabs = np.flatnonzero(terms.lines == TAB)
    if not len(tabs):
        return terms, ids
    with_second_stem = np.searchsorted(terms.starts, tabs, side="right") - 1
    stems = StringTable.of(terms.lines.tobytes().replace(b"\t", b"\n"))
    return stems, np.insert(ids, with_second_stem, ids[with_second_stem])


def _dictionary(strings: StringTable, ids: Array) -> Dictionary:
    order = sorted_ids(strings)
    return Dictionary(build_lookup(reordered(strings, order)), frozen(ids[order].astype(np.uint32)))


@kernel
def _number(by_frequency: Array, term_of_form: Array, form_counts: Array) -> tuple[Array, Array, Array]:
    """Return the id of each term, the id of each form, and the count of tokens by id."""
    forms_of_term = np.zeros(len(by_frequency), np.uint32)
    main_forms = np.empty(len(by_frequency), np.uint32)
    for form, term in enumerate(term_of_form):
        if not forms_of_term[term] or form_counts[form] > form_counts[main_forms[term]]:
            main_forms[term] = form
        forms_of_term[term] += 1

    term_ids = np.empty(len(by_frequency), np.int64)
    size = 0
    for term in by_frequency:
        term_ids[term] = size
        size += forms_of_term[term] + (forms_of_term[term] > 1)

    form_ids = np.empty(len(term_of_form), np.int64)
    counts = np.zeros(size, np.uint32)
    others_placed = np.zeros(len(by_frequency), np.uint32)
    for form, term in enumerate(term_of_form):
        if form == main_forms[term]:
            form_ids[form] = term_ids[term] + (forms_of_term[term] > 1)
        else:
            form_ids[form] = term_ids[term] + 2 + others_placed[term]
            others_placed[term] += 1
        counts[term_ids[term]] += form_counts[form]
        counts[form_ids[form]] = form_counts[form]
    return term_ids, form_ids, counts


@kernel
def _spans(forms: StringTable) -> Array:
    """Read the number after each form's tab, if it has one."""
    spans = np.zeros(len(forms.starts) - 1, np.uint8)
    for id in range(len(spans)):
        span = ABSENT
        for byte in forms.lines[forms.starts[id] : forms.starts[id + 1] - 1]:
            if byte == TAB:
                span = 0
            elif span != ABSENT:
                span = 10 * span + byte - _ZERO
        spans[id] = max(span, 0)
    return spans
