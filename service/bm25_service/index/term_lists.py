"""From the terms of a query to their posting lists in each segment.

A term may be several strings with tabs between them, such as the two stems of an accented word. It then has
the lists of them all. No token is in two of those lists, so their tfs add up, and their documents unite. A
string may also name a list that the query has made, as `made_list` spells it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bm25_service.analysis.analyzer import Analyzer
from bm25_service.arrays.hashing import same_line
from bm25_service.arrays.lines import NEWLINE, TAB
from bm25_service.arrays.string_lookup import find_line
from bm25_service.arrays.string_table import ABSENT
from bm25_service.index.postings import made
from bm25_service.index.vocabulary import Vocabulary, end_of_forms
from bm25_service.jit import Array, byte_array, inline_step, kernel, signed, step

_MADE = 1  # a control character, which no token holds
_ZERO = ord("0")


class TermLists(NamedTuple):
    """Each term has one or more rows of `ids`. A segment with fewer lists for it has ABSENT in the rest."""

    ids: Array  # [row, segment]: the id of a term or form in that segment's vocabulary
    starts: Array  # each term's first row, and where the last one ends


class Wanted(NamedTuple):
    """Terms as kernels look them up."""

    terms: Array  # a line for each
    keys: Array  # for each string of each term, a line with what it is filed under in the dictionary
    size: int  # how many terms there are
    case_sensitive: bool


class TermFinder(NamedTuple):
    vocabularies: Sequence[Vocabulary]
    analyzer: Analyzer
    case_sensitive: bool

    def find(self, terms: Sequence[str]) -> TermLists:
        return TermLists(*find_lists(self.vocabularies, self.wanted(terms)))

    def wanted(self, terms: Sequence[str]) -> Wanted:
        lines = "\n".join([*terms, ""])
        keys = lines.replace("\t", "\n")
        if self.case_sensitive:  # a form is found among those of its term, under either stem
            keys = "\n".join([term.partition("\t")[0] for term in self.analyzer.fold(keys).split("\n")])
        return Wanted(byte_array(lines.encode()), byte_array(keys.encode()), len(terms), self.case_sensitive)


def made_list(number: int) -> str:
    return f"{_MADE:c}{number}"


@inline_step
def ids_of(lists: TermLists, term: int, segment_number: int) -> Array:
    return lists.ids[lists.starts[term] : lists.starts[term + 1], segment_number]


@kernel
def find_lists(vocabularies: Sequence[Vocabulary], wanted: Wanted) -> tuple[Array, Array]:
    """The arrays of a TermLists. A named tuple would take several times as long to hand back to Python.

    Nearly every term has one list. If any turns out to have more, the search starts again with more rows.
    """
    rows_needed = np.ones(wanted.size, np.int64)
    while True:
        starts = np.zeros(wanted.size + 1, np.int64)
        for term in range(wanted.size):
            starts[term + 1] = starts[term] + rows_needed[term]
        lists = TermLists(np.full((starts[-1], len(vocabularies)), ABSENT, np.int64), starts)
        all_fit = True
        for number, vocabulary in enumerate(vocabularies):
            all_fit &= _fill_segment(vocabulary, number, wanted, lists, rows_needed)
        if all_fit:
            return lists.ids, lists.starts


@step
def _fill_segment(
    vocabulary: Vocabulary, segment_number: int, wanted: Wanted, lists: TermLists, rows_needed: Array
) -> bool:
    """Return whether there were rows enough, and raise `rows_needed` where not."""
    all_fit = True
    string_start = key_start = 0
    for term in range(wanted.size):
        ids = ids_of(lists, term, segment_number)
        found = 0
        while True:
            string_end = string_start
            while wanted.terms[string_end] != TAB and wanted.terms[string_end] != NEWLINE:
                string_end += 1
            string = wanted.terms[string_start:string_end]
            found, key_start = _add_lists(vocabulary, wanted, string, key_start, ids, found)
            string_start = string_end + 1
            if wanted.terms[string_end] == NEWLINE:
                break
        all_fit &= found <= len(ids)
        rows_needed[term] = max(rows_needed[term], found)
    return all_fit


@step
def _add_lists(
    vocabulary: Vocabulary, wanted: Wanted, string: Array, key_start: int, ids: Array, found: int
) -> tuple[int, int]:
    """Add one string's lists to the `found` ones in `ids`. Return their count, and the next key's start."""
    table = vocabulary.terms.strings.table
    entry, next_key_start = find_line(vocabulary.terms.strings, wanted.keys, key_start)
    if len(string) and string[0] == _MADE:
        number = 0
        for digit in string[1:]:
            number = 10 * number + digit - _ZERO
        if found < len(ids):
            ids[found] = made.FIRST_ID + number
        return found + 1, next_key_start
    while entry != ABSENT and same_line(table.lines, signed(table.starts[entry]), wanted.keys, key_start):
        term_id = signed(vocabulary.terms.ids[entry])
        end = end_of_forms(vocabulary.is_term, term_id) if wanted.case_sensitive else term_id + 1
        for id in range(term_id, end):
            if (not wanted.case_sensitive or _is_spelt(vocabulary, id, string)) and not _is_in(ids, id):
                if found < len(ids):
                    ids[found] = id
                found += 1
        entry -= 1  # the look-up gave the last entry with this key
    return found, next_key_start


@step
def _is_spelt(vocabulary: Vocabulary, id: int, string: Array) -> bool:
    """Whether a form is this string, either by itself or as a whole with its span."""
    lines = vocabulary.forms.lines
    start = signed(vocabulary.forms.starts[id])
    for offset in range(len(string)):
        if lines[start + offset] != string[offset]:
            return False
    return bool(lines[start + len(string)] == NEWLINE or lines[start + len(string)] == TAB)


@step
def _is_in(ids: Array, wanted: int) -> bool:
    is_found = False
    for id in ids:
        is_found |= id == wanted
    return is_found
